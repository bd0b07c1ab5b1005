"""One file per way to map a feature to a vector. The table of signals names them."""

from typing import Any, Protocol

from crosslens.tensors import Array


class Encoder(Protocol):
    """A stored vector and a query vector are made so that their dot product is the score."""

    def transform(self, feature: Any) -> Array: ...

    def transform_query(self, feature: Any) -> Array: ...
