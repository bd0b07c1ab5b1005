"""English words from WordNet 3.0: their parts of speech and their synonyms. `scripts/lexicon.py` builds the file."""

import gzip
from bisect import bisect_left
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from crosslens.wiring.stages import once

FILE = Path(__file__).with_name("wordnet.tsv.gz")
"""Sorted lines of a word, its parts of speech and its synonyms."""
NOUN, VERB, ADJECTIVE, ADVERB = "nvar"

# The regular inflections, as WordNet's morphy undoes them. The irregular ones are in the file.
_ENDINGS = (
    *((NOUN, ending + "es", ending) for ending in ("s", "x", "z", "ch", "sh", "o")),
    *((NOUN, *rule) for rule in (("s", ""), ("ies", "y"), ("men", "man"))),
    *((VERB, *rule) for rule in (("s", ""), ("ies", "y"), ("es", ""), ("ed", "e"), ("ed", ""))),
    *((VERB, "ing", base) for base in ("e", "")),
    *((ADJECTIVE, ending, base) for ending in ("er", "est") for base in ("", "e")),
)


class Entry(NamedTuple):
    parts: str
    """Its parts of speech, a letter each. None for an unknown word."""
    synonyms: tuple[str, ...]


@lru_cache(maxsize=10_000)
def look_up(word: str) -> Entry:
    """What is known of a folded word in any inflection."""
    parts, synonyms = _listed(word)
    for part, ending, base in _ENDINGS:
        if word.endswith(ending) and part in (entry := _listed(word.removesuffix(ending) + base)).parts:
            parts, synonyms = parts + part, synonyms or entry.synonyms
    return Entry(parts, synonyms)


def _listed(word: str) -> Entry:
    lines, start = _lines(), f"{word}\t".encode()
    place = bisect_left(lines, start)
    if place == len(lines) or not lines[place].startswith(start):
        return Entry("", ())
    _, parts, synonyms = lines[place].decode().split("\t")
    return Entry(parts, tuple(synonyms.split()))


@once
def _lines() -> list[bytes]:
    return gzip.decompress(FILE.read_bytes()).splitlines()
