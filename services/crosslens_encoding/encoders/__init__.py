"""One file per way to map a feature to a vector. The table of signals names them."""

from typing import Any

from crosslens.tensors import Array


class Encoder:
    """Built from the name of the collection's model.

    A stored vector and a query vector are made so that their dot product is the score.
    """

    def __init__(self, model_name: str) -> None:
        pass

    def transform(self, feature: Any) -> Array:
        raise NotImplementedError

    def transform_query(self, feature: Any) -> Array:
        return self.transform(feature)
