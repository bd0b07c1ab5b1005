"""Finds the user's synonyms for the words of a query."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from crosslens.words.splitting import words_in
from crosslens_text.analysis import Analyser


class Synonym(NamedTuple):
    text: str
    stems: tuple[str, ...]
    term: int


def synonyms_in(analyser: Analyser, sets: Sequence[str], words: Sequence[str]) -> Iterator[tuple[int, Synonym]]:
    """Each synonym, with each position in `words` that it stands for."""
    by_first_stem, stems = _read(analyser, tuple(sets)), tuple(map(analyser.stem, words))
    for start, stem in enumerate(stems):
        for own, members in by_first_stem.get(stem, ()):
            if stems[start : (end := start + len(own.stems))] == own.stems:
                yield from ((n, other) for other in members if other is not own for n in range(start, end))


@lru_cache(maxsize=32)
def _read(analyser: Analyser, sets: tuple[str, ...]) -> dict[str, list[tuple[Synonym, list[Synonym]]]]:
    by_first_stem = defaultdict(list)
    for line in sets:
        members = [
            Synonym(text.strip(), tuple(map(analyser.stem, words)), _term(analyser, words))
            for text in line.split(",")
            if (words := words_in(text))
        ]
        for member in members:
            by_first_stem[member.stems[0]].append((member, members))
    return by_first_stem


def _term(analyser: Analyser, words: Sequence[str]) -> int:
    """No term spans more than two words, so the longest pair stands for a longer synonym."""
    if len(words) == 1:
        return analyser.word(words[0])
    return analyser.pair(*max(pairwise(words), key=lambda pair: len("".join(pair))))
