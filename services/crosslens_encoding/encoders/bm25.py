"""Okapi BM25 (Robertson and Zaragoza, 2009): score = Σ idf(t) · tf (k1 + 1) / (tf + k1 (1 - b + b · length / mean))."""

import numpy as np

from crosslens.tensors import Sparse
from crosslens_encoding.encoders import Encoder

K1, B = 1.2, 0.75

# A constant in place of the collection's mean length keeps a stored vector valid as the collection grows.
TYPICAL_LENGTH = 16


class Bm25(Encoder):
    """Stores each term's saturated frequency. Qdrant multiplies by the IDF when it scores."""

    def transform(self, counts: Sparse) -> Sparse:
        damping = K1 * (1 - B + B * counts.values.sum() / TYPICAL_LENGTH)
        return Sparse(counts.indices, (counts.values * (K1 + 1) / (counts.values + damping)).astype(np.float32))

    def transform_query(self, counts: Sparse) -> Sparse:
        return counts
