"""Text without the invisible differences that copying and exporting leave in it."""

import re
import unicodedata

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")
_NO_BREAK_SPACE = re.compile(r"[\xa0\u2007\u202f]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_LINE_END = re.compile(r"\r\n?|[\x0b\x0c]")


def tidy(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text.strip()
    text = _INVISIBLE.sub("", text)
    text = _NO_BREAK_SPACE.sub(" ", text)
    text = _SURROGATE.sub("\ufffd", text)
    text = _LINE_END.sub("\n", text)
    return unicodedata.normalize("NFC", text).strip()
