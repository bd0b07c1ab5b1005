"""Splits a text into words."""

from collections import Counter
from collections.abc import Iterable

import regex

from crosslens.words.folding import fold

_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]&&\p{L}]"
_LETTER = rf"[[\p{{L}}\p{{M}}]--{_UNSPACED}]"
_URL = regex.compile(r"\b(?:(?:https?|ftp)://|www\.)\S+")
# A T-shirt is no shirt, so a lone letter is one word with what it is hyphenated to.
_LONE_LETTER = regex.compile(r"(?<![\w'-])(?:([a-z])-(?=[a-z]{2})|(t) (?=shirt))")
_LANGUAGE_NAME = regex.compile(r"(?<![\w#+])([a-z])(\+\+|#)(?![\w#+])")
_POSSESSIVE = regex.compile(r"(?<=\w)'s\b")
_WORD = regex.compile(rf"(?V1){_LETTER}+|\p{{N}}+(?:\.\p{{N}}+)?|{_UNSPACED}\p{{M}}*")
_CHARACTER = regex.compile(rf"(?V1){_UNSPACED}")
_LONGEST_SPELLING = 40


def tidy(text: str) -> str:
    """Folded, and without URLs and possessives."""
    text = fold(text)
    if "://" in text or "www." in text:
        text = _URL.sub(" ", text)
    if "++" in text or "#" in text:  # C++ and C# are not C.
        text = _LANGUAGE_NAME.sub(lambda found: found[1] + ("sharp" if found[2] == "#" else "plusplus"), text)
    if "'" in text:
        text = _POSSESSIVE.sub("", text)
    return _LONE_LETTER.sub(r"\1\2", text) if "-" in text or "t shirt" in text else text


def words_in(text: str) -> list[str]:
    """Runs of letters, numbers, and each character of a script that has no spaces."""
    return _WORD.findall(tidy(text), concurrent=False)  # Or it gives up the GIL, and waits for it, at each word.


def touching_words(text: str) -> list[tuple[str, bool]]:
    """Each word, and whether nothing stands between it and the one before, as in `iphone12`."""
    words, end = [], -1
    for match in _WORD.finditer(tidy(text), concurrent=False):
        words.append((match[0], match.start() == end))
        end = match.end()
    return words


def is_character(word: str) -> bool:
    """Whether it begins in a script that has no spaces."""
    return not word.isascii() and bool(_CHARACTER.match(word))


def is_spelt(word: str) -> bool:
    """Whether it is a word that can be mistyped or completed."""
    return 1 < len(word) <= _LONGEST_SPELLING and word[0].isalpha() and not is_character(word)


def vocabulary_of(texts: Iterable[str]) -> dict[str, int]:
    """How often each spelt word occurs."""
    return {word: count for word, count in Counter(words_in("\n".join(texts))).items() if is_spelt(word)}
