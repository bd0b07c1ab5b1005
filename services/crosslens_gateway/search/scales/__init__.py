"""One file per way to bring a signal's scores to the common scale, whose unit is a standard deviation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from crosslens.tensors import Dense
from crosslens_gateway.search.queries.clauses import Described
from crosslens_gateway.search.queries.probes import Probe

type Scores = NDArray[np.floating]


@dataclass(frozen=True)
class Evidence:
    """The candidates' scores under one probe."""

    probe: Probe
    scores: Dense
    """NaN where a candidate has no such vector, or shares no term with the query."""
    pieces: NDArray[np.int32]
    sample: Dense
    peak: float
    """The best score in the collection, whatever the filter."""
    details: Dense
    """A row for each candidate."""
    centre: Evidence | None = None
    """Their scores against the collection's mean vector, if the probe is a picture's."""


@dataclass(frozen=True)
class Scaled:
    """The candidates' scores under one signal, for one clause."""

    common: Scores
    own: Scores
    pieces: NDArray[np.int32]
    """The piece of each candidate's best part, or -1."""
    confident: NDArray[np.bool_]
    """It must not depend on the other candidates, so that a filter changes no item's verdict."""
    plausible: NDArray[np.bool_] | bool = False
    """Whether it is near enough to stay confident through another clause."""
    words: Callable[[int], list[str]] = lambda _: []
    """The words that a candidate matched."""
    lacking: Callable[[int], str] = lambda _: ""
    """The words that a candidate lacks, if it has the others and a picture could make up for these."""
    shows_part: NDArray[np.bool_] | bool = False
    """Whether its picture is near enough to show a part of the text."""


@dataclass(frozen=True)
class Seen:
    """What the signals that were scaled before make of a clause. The model's come first."""

    scores: Scores
    sure: bool = False
    """Whether they are confident of any candidate."""


class Scale(Protocol):
    def __call__(self, model: str, clause: Described, evidence: Sequence[Evidence], seen: Seen) -> Scaled: ...
