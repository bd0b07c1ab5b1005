"""Which descriptors of two pictures show the same thing."""

import numpy as np
from numpy.typing import NDArray

from crosslens.tensors import Dense

_LOOSEST = 0.9

NEGLIGIBLE = 1e-4
"""Added to a squared distance, so that rounding cannot tell equal descriptors apart."""


def squared_distances(these: Dense, those: Dense) -> Dense:
    """|a|² - 2 a·b + |b|² as one matrix product, which saves two passes over the result."""
    left = np.column_stack([-2 * these, np.square(these).sum(axis=1), np.ones(len(these), np.float32)])
    right = np.column_stack([those, np.ones(len(those), np.float32), np.square(those).sum(axis=1)])
    distances: Dense = left @ right.T
    return distances


def matches(these: Dense, those: Dense, chance: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The row numbers of mutual nearest neighbours that pass the ratio test (Lowe, 2004). No row is in two pairs.

    Lowe's 0.8 suits SIFT alone, so the ratio is set for about a share `chance` of unrelated rows to pass. Among points
    scattered in m dimensions, d₁/d₂ < r has probability rᵐ, and the mean of ln(d₃/d₂) is 1/2m.
    """
    if not len(these) or len(those) < 3:
        return np.zeros(0, np.intp), np.zeros(0, np.intp)
    distances = squared_distances(these, those)
    columns, found = _nearest_three(distances)
    first, second, third = np.maximum(found, 0) + NEGLIGIBLE
    squared_ratio = min(_LOOSEST**2, chance ** (2 * np.log(third / second).mean()))
    rows = np.flatnonzero(first < squared_ratio * second)
    rows = rows[distances[:, columns[rows]].argmin(axis=0) == rows]
    return rows, columns[rows]


def _nearest_three(distances: Dense) -> tuple[NDArray[np.intp], Dense]:
    """Each row's nearest column and its three least distances. Three passes are quicker than a partition."""
    rows = np.arange(len(distances))
    columns, found = np.empty((3, len(rows)), np.intp), np.empty((3, len(rows)), np.float32)
    for rank in range(3):
        columns[rank] = distances.argmin(axis=1)
        found[rank] = distances[rows, columns[rank]]
        distances[rows, columns[rank]] = np.inf
    distances[rows, columns] = found
    return columns[0], found
