"""How well a picture matches texts in general: its mean cosine with the nearest of a bank of unrelated texts.

Some pictures come close to a great many queries. Subtracting part of this number evens that out (nearest neighbour
normalisation). `scripts/text_bank.py` makes the bank, for the default model.
"""

from collections.abc import Iterable, Iterator
from itertools import batched
from pathlib import Path

import numpy as np

from crosslens.inference.models import is_default
from crosslens.tensors import Dense, Sparse
from crosslens.words.terms import sparse
from crosslens_encoding.encoders import Encoder

BANK = Path(__file__).with_name("text_bank.npz")
NEAREST = 64
_AT_ONCE = 128


class Hubness(Encoder):
    def __init__(self, model_name: str) -> None:
        self._bank: Dense | None = None
        if is_default(model_name):
            with np.load(BANK) as stored:
                self._bank = stored["mean"] + stored["steps"] * stored["scale"]

    def transform(self, picture: Dense) -> Sparse:
        return next(self.transform_all([picture]))

    def transform_all(self, features: Iterable[Dense]) -> Iterator[Sparse]:
        """The bank is larger than a CPU's cache, so reading it once for many pictures is ten times as fast."""
        for some in batched(features, _AT_ONCE):
            if self._bank is None:
                yield from [sparse({})] * len(some)
            else:
                nearest = np.partition(np.array(some) @ self._bank.T, -NEAREST)[:, -NEAREST:]
                yield from (sparse({0: mean}) for mean in nearest.mean(axis=1).tolist())
