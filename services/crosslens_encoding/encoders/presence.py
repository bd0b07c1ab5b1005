"""Scores an item by the share of the query's terms that it has."""

import numpy as np

from crosslens.tensors import Sparse


class Presence:
    def transform(self, counts: Sparse) -> Sparse:
        return Sparse(counts.indices, np.ones_like(counts.values))

    def transform_query(self, counts: Sparse) -> Sparse:
        return Sparse(counts.indices, np.full_like(counts.values, 1 / max(len(counts.values), 1)))
