"""Descriptions without their HTML."""

import re
from html import unescape

from crosslens_intake.sources.catalogue.values.text import tidy

_TAGS = (
    "a|address|article|b|blockquote|body|br|d[dlt]|div|em|figcaption|figure|font|h[1-6r]|html|i|iframe|img|li|meta|"
    "[ou]l|p|pre|script|section|small|span|strong|style|su[bp]|table|t[dhr]|u"
)
# Only a tag that HTML has makes a text HTML: `fits <model name>` and `a<b and c>d` are plain text.
_SURE_TAG = re.compile(rf"<!--|</?(?:{_TAGS})(?:\s*+/?|\s[^<>=]*+=[^<>]*+)>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,32};")


def plain_text(text: str) -> str:
    """Blocks become lines. Shops mix tags with plain line breaks, so those stay too."""
    if "<" in text and _SURE_TAG.search(text):
        from crosslens.markup import read_html  # Most catalogues have no need of an HTML parser.

        return "\n".join(line for raw in tidy(read_html(text).text).split("\n") if (line := " ".join(raw.split())))
    return tidy(_ENTITY.sub(lambda entity: unescape(entity[0]), text)) if "&" in text else text
