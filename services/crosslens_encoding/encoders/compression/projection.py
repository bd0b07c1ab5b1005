"""What the short codes share: principal components, partly whitened and then rotated to spread their variance."""

from collections.abc import Sequence

import numpy as np

from crosslens.errors import TooLittleDataError
from crosslens.tensors import Dense
from crosslens_encoding.encoders import Encoder
from crosslens_encoding.encoders.compression.pca import Pca
from crosslens_encoding.encoders.shuffling import shuffled

COMPONENTS_PER_BYTE = 3
"""With fewer, the projection loses more than the code does. With more, the code is too coarse."""

_WHITENING = 0.25
"""More helps to find the same scene, but harms finding the same kind of thing, and searching by text."""
_SPARE_COMPONENTS = 256
"""The axes of long vectors are found approximately, and the last ones worst."""
_FEWEST_VECTORS = 32
_MOST_VECTORS = 4096
_MOST_VALUES = _MOST_VECTORS * 8192


def random_rotation(rows: int, columns: int) -> Dense:
    """Orthonormal rows, so that it keeps dot products. With more columns than rows it is a tight frame."""
    normal = np.random.default_rng(0).standard_normal((columns, rows), np.float32)
    return np.ascontiguousarray(np.linalg.qr(normal).Q.T)


class ProjectedCode(Encoder):
    """Stores the vector that a code stands for. A query is projected but not quantised (asymmetric distance).

    The length depends on `bytes` alone, however few components the sample spans. A zero vector stays zero.
    """

    def __init__(self, bytes: int) -> None:
        self._bytes = bytes

    def fit(self, features: Sequence[Dense]) -> None:
        sample, count = _sample(features), COMPONENTS_PER_BYTE * self._bytes
        pca = Pca(count + _SPARE_COMPONENTS, _WHITENING)
        pca.fit(sample)
        pca.learned |= {name: pca.learned[name][:count] for name in ("axes", "scales")}
        components = np.array([pca.transform(vector) for vector in sample])
        self.learned = pca.learned | self._learn(components)

    def transform(self, feature: Dense) -> Dense:
        rotated = self.transform_query(feature)
        return self._quantise(rotated) if rotated.any() else rotated

    def transform_query(self, feature: Dense) -> Dense:
        return self._rotate(np.asarray(self._pca().transform(feature)) * feature.any())

    def transform_across(self, feature: Dense) -> Dense:
        return self._rotate(self._pca().transform_across(feature))

    def _learn(self, components: Dense) -> dict[str, Dense]:
        """The "rotation", and whatever else `_quantise` needs."""
        raise NotImplementedError

    def _quantise(self, rotated: Dense) -> Dense:
        raise NotImplementedError

    def _rotate(self, components: Dense) -> Dense:
        return np.asarray(components @ self.learned["rotation"], np.float32)

    def _pca(self) -> Pca:
        pca = Pca(len(self.learned["axes"]), _WHITENING)
        pca.learned = self.learned
        return pca


def _sample(features: Sequence[Dense]) -> list[Dense]:
    sample: list[Dense] = []
    for vector in shuffled(features):
        if vector.any():
            sample.append(vector)
        if len(sample) == _MOST_VECTORS or len(sample) * len(vector) >= _MOST_VALUES:
            break
    if len(sample) < _FEWEST_VECTORS:
        raise TooLittleDataError(
            f"at least {_FEWEST_VECTORS} items that are not blank, and the sample has {len(sample)}"
        )
    return sample
