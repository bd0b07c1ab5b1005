"""One file per way to describe a picture. The table of signals names them."""

from typing import Protocol

from crosslens.inference.preprocessing import Pixels, Preprocessing
from crosslens.tensors import Array


class Extractor(Protocol):
    """Built from the name of the collection's model. Thread-safe."""

    version: str
    """Changes whenever the same picture would give another feature."""
    preprocessing: Preprocessing

    def warm(self) -> None: ...

    def extract(self, pixels: Pixels) -> Array: ...
