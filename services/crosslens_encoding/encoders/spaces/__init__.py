"""Common spaces: each maps two kinds of vector, such as a picture's and a text's, to where they can be compared."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from crosslens.tensors import Dense

type Side = Literal[0, 1]
UNLABELLED = -1


class CommonSpace:
    """Built from its stage's arguments, apart from `label`. Transforming is thread-safe."""

    learned: dict[str, NDArray[Any]]
    """All that `fit` found, as plain arrays. It is stored, and given to a new instance in place of `fit`."""

    def fit(self, first: Dense, second: Dense, classes: NDArray[np.intp]) -> None:
        """Learn from pairs of rows, with the same result each time. Classes count from 0, or are UNLABELLED."""
        raise NotImplementedError

    def stored(self, side: Side, vector: Dense) -> Dense:
        raise NotImplementedError

    def query(self, side: Side, vector: Dense) -> Dense:
        """Its dot product with what is stored of the other side is the score."""
        return self.stored(side, vector)
