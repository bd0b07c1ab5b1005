"""Made-up vectors that cluster as real ones do: groups in a space of few dimensions, with noise in all."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from crosslens.tensors import Dense

DIMENSIONS, CLUSTERS = 768, 300
_LATENT, _BLOCK = 48, 1000

_CENTRES = np.random.default_rng(0).standard_normal((CLUSTERS, _LATENT), np.float32)
_AXES = np.random.default_rng(1).standard_normal((_LATENT, DIMENSIONS), np.float32)


def vectors_in(clusters: NDArray[np.integer], random: np.random.Generator) -> Dense:
    """A vector of unit length in each of the given clusters."""
    latent = _CENTRES[clusters] + 0.7 * random.standard_normal((len(clusters), _LATENT), np.float32)
    made = latent @ _AXES + 3 * random.standard_normal((len(clusters), DIMENSIONS), np.float32)
    return np.asarray(made / np.linalg.norm(made, axis=1, keepdims=True))


def blocks(count: int, seed: int) -> Iterator[Dense]:
    """So many vectors, a block at a time, and the same ones for the same seed."""
    random = np.random.default_rng([2, seed])
    for start in range(0, count, _BLOCK):
        yield vectors_in(random.integers(CLUSTERS, size=min(_BLOCK, count - start)), random)
