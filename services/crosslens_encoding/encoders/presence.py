"""How strongly an item has each of its terms: more in a short text than in a long one."""

import numpy as np

from crosslens.tensors import Sparse
from crosslens_encoding.encoders import Encoder


class Presence(Encoder):
    def transform(self, counts: Sparse) -> Sparse:
        strength = max(0.4, 2.2 / (1 + 1.2 * (0.25 + 0.75 * counts.values.sum() / 6)))
        return Sparse(counts.indices, np.full_like(counts.values, strength))
