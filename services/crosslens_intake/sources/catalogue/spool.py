"""A file's pieces, parsed once and gone through several times."""

import pickle
from collections.abc import Iterable, Iterator
from itertools import batched
from typing import IO

from crosslens_intake.sources.catalogue.rows import Piece, Row

_BATCH = 200


class Spool:
    """Every pass sees the same rows, even if the catalogue is saved again meanwhile."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._batches = 0

    def fill(self, pieces: Iterable[Piece]) -> Iterator[Row]:
        """Stores the pieces, and yields the rows among them as the first pass."""
        for batch in batched(pieces, _BATCH):
            pickle.dump(batch, self._scratch, pickle.HIGHEST_PROTOCOL)
            self._batches += 1
            yield from rows_among(batch)

    def __iter__(self) -> Iterator[Piece]:
        self._scratch.seek(0)
        for _ in range(self._batches):
            yield from pickle.load(self._scratch)


def rows_among(pieces: Iterable[Piece]) -> Iterator[Row]:
    return (piece for piece in pieces if isinstance(piece, Row))
