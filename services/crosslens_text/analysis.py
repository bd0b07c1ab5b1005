"""From a text to its terms: no URLs, no stop words, each word stemmed."""

import unicodedata
from functools import lru_cache

import regex
from nltk.stem.snowball import EnglishStemmer

_URL = regex.compile(r"\b(?:(?:https?|ftp)://|www\.)\S+")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+(?:'\p{L}+)?")

STOP_WORDS = frozenset(
    """
    a about after am an and any are as at be been before being both but by did do does during each for from had has
    have he her hers him his how i if in into is it it's its me my nor of on onto or our ours she so some such than
    that the their theirs them then there these they this those to too until upon very was we were what when where
    which while who whom whose why with would you your yours
    """.split()  # noqa: SIM905
)

_stem = lru_cache(maxsize=100_000)(EnglishStemmer().stem)


def terms_of(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return [_stem(word) for word in _WORD.findall(_URL.sub(" ", plain)) if word not in STOP_WORDS]
