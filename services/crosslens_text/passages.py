"""Cuts a text into passages that the model can read whole."""

from collections.abc import Iterator

import regex

PASSAGE_BYTES = 280
"""In UTF-8. That is near the model's 64 tokens in Latin and Chinese script alike."""

# Where to cut a piece that is too long, the best place first: paragraphs, sentences, words, characters.
_CUTS = tuple(map(regex.compile, (r"(?<=\n\n)", r"(?<=[.!?…][\"”’)]? |[。！？])", r"(?<=[ 、，])", r"(?<=.)")))


def split_passages(text: str) -> list[str]:
    paragraphs = (" ".join(paragraph.split()) for paragraph in regex.split(r"\n\s*\n", text))
    passages, size = [""], 0
    for piece in _pieces("\n\n".join(filter(None, paragraphs)), 0):
        if size + (more := len(piece.encode())) > PASSAGE_BYTES:
            passages.append("")
            size = 0
        passages[-1] += piece
        size += more
    return [" ".join(passage.split()) for passage in passages if passage.strip()]


def _pieces(text: str, level: int) -> Iterator[str]:
    for piece in _CUTS[level].splititer(text):
        if len(piece.encode()) <= PASSAGE_BYTES or level == len(_CUTS) - 1:
            yield piece
        else:
            yield from _pieces(piece, level + 1)
