"""One file per way to bring a signal's scores to the common scale, whose unit is a standard deviation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from crosslens.signals import Medium, Vector
from crosslens.tensors import Dense


@dataclass(frozen=True)
class Evidence:
    """The candidates' scores under one probe."""

    query: Medium
    stored: Vector
    scores: Dense
    """NaN where a candidate has no such vector, or shares no term with the query."""
    pieces: NDArray[np.int32]
    sample: Dense


@dataclass(frozen=True)
class Scaled:
    """The candidates' scores under one signal, for one clause."""

    common: Dense
    own: Dense
    pieces: NDArray[np.int32]
    """The piece of each candidate's best part, or -1."""


class Scale(Protocol):
    def __call__(self, model: str, evidence: Sequence[Evidence]) -> Scaled: ...
