"""One file per way to describe a text. The table of signals names them."""

from collections.abc import Sequence
from typing import Protocol

from crosslens.tensors import Array


class Extractor(Protocol):
    """Built from the name of the collection's model. Thread-safe."""

    version: str | None
    """Changes whenever the same text would give another feature. None for one that is too cheap to cache."""
    stands_in_for_pictures: bool
    """Whether items need it only when they have no picture."""

    def warm(self) -> None: ...

    def extract(self, texts: Sequence[str]) -> Sequence[Array]: ...
