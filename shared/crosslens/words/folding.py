"""Takes away the differences that a person does not bother to type."""

import unicodedata

import regex

# In other scripts a mark is a vowel or makes another letter, as in Devanagari, kana and the Cyrillic й.
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}е])\p{Mn}+|\p{Variation_Selector}|[\xad\u0640]")
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", "‐": "-"})
_PUNCTUATION = regex.compile(r"[^\p{L}\p{M}\p{N}]+")


def fold(text: str) -> str:
    """Without case and accents."""
    if text.isascii():
        return text.lower()
    apart = unicodedata.normalize("NFKD", text.replace("™", " ").replace("´", "'")).casefold()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", apart)).translate(_PLAIN)


def squeeze(text: str) -> str:
    """Without spaces and punctuation too."""
    return _PUNCTUATION.sub("", fold(text))
