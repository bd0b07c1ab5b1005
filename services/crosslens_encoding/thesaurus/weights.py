"""A term's weight for each visual dimension, and a query that is reweighted by them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from crosslens.tensors import Dense

type Rows = NDArray[np.intp]
"""The distinct rows of a sample whose items have a term."""

ALPHA, BETA = 0.9, 0.1
_KOLMOGOROV_MEAN = np.sqrt(np.pi / 2) * np.log(2)


class Distributions:
    """A sample's ranks in each dimension, found once so that a term costs only a pass over its own rows."""

    def __init__(self, vectors: Dense) -> None:
        columns = np.ascontiguousarray(vectors.T)
        self._size, order = len(vectors), columns.argsort()
        places = np.arange(self._size, dtype=np.min_scalar_type(self._size))
        ordered = np.take_along_axis(columns, order, 1)
        self._less, self._greater = np.empty((2, *columns.shape), places.dtype)
        """For each value, how many in its dimension are less, and how many greater."""
        for counts, way in (self._less, 1), (self._greater, -1):
            begins = np.diff(ordered[:, ::way], prepend=np.float32(np.nan)) != 0
            np.put_along_axis(counts, order[:, ::way], np.maximum.accumulate(begins * places, axis=1), 1)

    def kolmogorov_smirnov(self, rows: Rows) -> Dense:
        """D[k] = max over x of |F⁺[k](x) - F⁻[k](x)|, the distribution functions of these rows and of the others.

        F⁻ leads most just below one of these rows' values, and trails most just above one.
        """
        own = np.arange(len(rows), dtype=np.float32)
        leads = (
            (np.sort(counts[:, rows]) - own) / (self._size - len(rows)) - own / len(rows)
            for counts in (self._less, self._greater)
        )
        return np.asarray(np.maximum(*(each.max(axis=1) for each in leads)))

    def weights(self, rows: Rows) -> Dense:
        """w[k] = max(0, D[k] - 0.87 √(1/n⁺ + 1/n⁻)): D beyond what rows picked at random have on average."""
        if len(rows) == self._size:
            return np.zeros(len(self._less), np.float32)
        chance = float(_KOLMOGOROV_MEAN * np.sqrt(1 / len(rows) + 1 / (self._size - len(rows))))
        return (self.kolmogorov_smirnov(rows) - chance).clip(min=0)


def reweight(seed: Dense, centre: Dense, asked: Sequence[Dense], own: Sequence[Dense]) -> Dense:
    """q' = c + (q - c) ⊙ (ALPHA mean(asked) + BETA mean(own)), with the lengths of q - c and of q restored.

    `asked` are the weights of the query's terms, and `own` those of the seed's. The centre c is left alone, since what
    all items share tells none apart.
    """
    weights = sum(share * np.mean(terms, axis=0) for share, terms in ((ALPHA, asked), (BETA, own)) if terms)
    offset = (seed - centre) * weights
    return _as_long_as(centre + _as_long_as(offset, seed - centre), seed) if offset.any() else seed


def _as_long_as(vector: Dense, other: Dense) -> Dense:
    return vector * (float(np.linalg.norm(other)) / (float(np.linalg.norm(vector)) or 1))
