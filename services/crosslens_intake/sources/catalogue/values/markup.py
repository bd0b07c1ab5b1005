"""Descriptions without their HTML."""

import re
from html import unescape

from crosslens_intake.sources.catalogue.values.text import tidy

_BLOCKS = "address|article|blockquote|br|d[dlt]|div|figcaption|figure|h[1-6r]|li|[ou]l|p|pre|section|table|tr"
_INLINE = "a|b|body|em|font|html|i|iframe|img|meta|script|small|span|strong|style|su[bp]|t[dh]|u"
_ATTRIBUTES = r"""(?:[\s/](?:="[^"<]*"|[^<>])*+)?"""
# Only a tag that HTML has makes a text HTML: `fits <model name>` and `a<b and c>d` are plain text.
_SURE_TAG = re.compile(rf"<!--|</?(?:{_BLOCKS}|{_INLINE})(?:\s*+/?|\s[^<>=]*+=[^<>]*+)>", re.IGNORECASE)
_UNSEEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)", re.IGNORECASE | re.DOTALL)
_BLOCK_TAG = re.compile(rf"</?(?:{_BLOCKS}){_ATTRIBUTES}>", re.IGNORECASE)
_CELL_END = re.compile(r"</t[dh]>", re.IGNORECASE)
_TAG = re.compile(rf"<[/!?]?[a-z][\w:-]*+{_ATTRIBUTES}>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,32};")


def plain_text(text: str) -> str:
    """Blocks become lines. Shops mix tags with plain line breaks, so those stay too."""
    is_html = "<" in text and _SURE_TAG.search(text)
    if is_html:
        text = _TAG.sub("", _CELL_END.sub(" ", _BLOCK_TAG.sub("\n", _UNSEEN.sub("", text))))
    if "&" in text:
        text = tidy(_ENTITY.sub(lambda entity: unescape(entity[0]), text))
    if is_html:
        return "\n".join(line for raw in text.split("\n") if (line := " ".join(raw.split())))
    return text
