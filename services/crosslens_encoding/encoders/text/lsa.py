"""Latent semantic analysis (Deerwester et al., 1990): y = Vᵀx at unit length, where the sample is about UΣVᵀ."""

from collections.abc import Sequence

import numpy as np

from crosslens.errors import TooLittleDataError
from crosslens.norms import unit_length
from crosslens.tensors import Dense, Sparse
from crosslens_encoding.encoders import Encoder
from crosslens_encoding.encoders.shuffling import shuffled
from crosslens_encoding.encoders.text.lookup import look_up

_MOST_ITEMS = 16_384
_MOST_ENTRIES = 2**21
_MOST_TERMS = 16_384
_FAINTEST = 1e-3


class Lsa(Encoder):
    """Ignores all but the sample's commonest terms. There are fewer dimensions if the sample spans fewer."""

    def __init__(self, dimensions: int) -> None:
        self._dimensions = dimensions

    def fit(self, features: Sequence[Sparse]) -> None:
        from scipy.sparse import csc_array
        from sklearn.utils.extmath import randomized_svd

        sample = _sample(features)
        indices, columns, counts = np.unique(
            np.concatenate([each.indices for each in sample]), return_inverse=True, return_counts=True
        )
        rows = np.repeat(np.arange(len(sample)), [len(each.indices) for each in sample])
        known = np.sort(np.argsort(-counts, kind="stable")[:_MOST_TERMS])
        matrix = csc_array((np.concatenate([each.values for each in sample]), (rows, columns)))[:, known]
        _, lengths, axes = randomized_svd(matrix, min(self._dimensions, *matrix.shape), n_iter=3, random_state=0)
        axes = axes[lengths >= _FAINTEST * lengths[0]]
        self.learned = {"indices": indices[known], "terms": np.ascontiguousarray(axes.T, np.float32)}

    def transform(self, feature: Sparse) -> Dense:
        found, places = look_up(self.learned["indices"], feature.indices)
        return unit_length(feature.values[found] @ self.learned["terms"][places])


def _sample(features: Sequence[Sparse]) -> list[Sparse]:
    sample, entries = [], 0
    for feature in shuffled(features):
        if feature.values.any():
            sample.append(feature)
            entries += len(feature.indices)
        if entries >= _MOST_ENTRIES or len(sample) == _MOST_ITEMS:
            break
    if len(sample) < 2:
        raise TooLittleDataError(f"at least 2 items with words or keypoints, and the sample has {len(sample)}")
    return sample
