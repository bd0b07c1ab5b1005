"""Principal components with partial whitening (Jégou and Chum, 2012): y = diag(σ)^-whitening · Uᵀ(x - mean)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from crosslens.errors import TooLittleDataError
from crosslens.norms import unit_length
from crosslens.tensors import Dense, Descriptors
from crosslens_encoding.encoders import Encoder
from crosslens_encoding.encoders.dictionaries.sample import sample_rows
from crosslens_encoding.encoders.shuffling import shuffled

_MOST_DESCRIPTORS = 32_768
_MOST_VALUES = 4096 * 8192
_WIDEST_EXACT = 1024
_FAINTEST = 1e-3
"""An axis with less than this share of the first one's spread is rounding noise, which whitening would magnify."""


def principal_axes(centred: Dense, count: int) -> tuple[Dense, Dense]:
    """Up to `count` axes as rows, the widest first, and the standard deviation along each."""
    if centred.shape[1] <= _WIDEST_EXACT:
        squares, columns = np.linalg.eigh(centred.T @ centred)
        axes, lengths = columns.T[::-1][:count], np.sqrt(np.maximum(squares[::-1][:count], 0))
    else:
        from sklearn.utils.extmath import randomized_svd

        _, lengths, axes = randomized_svd(centred, min(count, *centred.shape), n_iter=2, random_state=0)
    return np.ascontiguousarray(axes, np.float32), np.asarray(lengths / np.sqrt(max(len(centred), 1)), np.float32)


class Pca(Encoder):
    """Dense vectors come out at unit length. There are fewer dimensions if the sample spans fewer."""

    def __init__(self, dimensions: int, whitening: float) -> None:
        self._dimensions, self._whitening = dimensions, whitening

    def fit(self, features: Sequence[Dense] | Sequence[Descriptors]) -> None:
        rows = _sample(features)
        mean = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
        rows -= mean
        axes, spreads = principal_axes(rows, self._dimensions)
        kept = spreads > _FAINTEST * spreads[0]
        if not kept.any():
            raise TooLittleDataError("items that differ, and the sample's are all alike")
        self.learned = {"mean": mean, "axes": axes[kept], "scales": (spreads[0] / spreads[kept]) ** self._whitening}

    def transform(self, feature: Dense | Descriptors) -> Dense | Descriptors:
        if isinstance(feature, Descriptors):
            return Descriptors(self.project(feature.rows), feature.places)
        return unit_length(self.project(feature) * feature.any())  # Zero stands for a blank picture, and stays so.

    def transform_across(self, feature: Dense) -> Dense:
        """Undoes the whitening, so that a score is q·(x - mean) over the length that x was scaled from.

        q·mean is the same for every item, so leaving it out does not change their order.
        """
        return unit_length(feature @ self.learned["axes"].T / self.learned["scales"])

    def project(self, rows: Dense) -> Dense:
        """One vector or many, not scaled to unit length."""
        return np.asarray((rows - self.learned["mean"]) @ self.learned["axes"].T * self.learned["scales"], np.float32)


def _sample(features: Sequence[Any]) -> Dense:
    if len(features) < 3:
        raise TooLittleDataError(f"at least 3 items, and the sample has {len(features)}")
    first = features[0]
    if isinstance(first, Descriptors):
        return sample_rows(features, 3, _MOST_DESCRIPTORS)
    count = min(len(features), max(_MOST_VALUES // len(first), 3))
    return np.fromiter(shuffled(features), (np.float32, (len(first),)), count)
