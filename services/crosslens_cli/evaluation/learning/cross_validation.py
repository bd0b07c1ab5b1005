"""Learns weights, and measures them on queries that they were not learnt from."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from crosslens_cli.evaluation.bootstrap import Estimate, estimate
from crosslens_cli.evaluation.learning.candidates import Candidates
from crosslens_cli.evaluation.learning.coordinate_ascent import Weights, coordinate_ascent
from crosslens_cli.evaluation.measures import MEASURES, direction
from crosslens_cli.evaluation.measures.grades import Values

FOLDS = 5


@dataclass(frozen=True)
class Learnt:
    measure: str
    queries: int
    previous_weights: dict[str, float]
    weights: dict[str, float]
    """Learnt from all the queries."""
    before: float
    cross_validated: float
    gain: Estimate
    """Above 0 is better, whichever way the measure runs."""

    @property
    def helps(self) -> bool:
        return self.gain.mean > 0 and self.weights != self.previous_weights


def learn(candidates: Candidates, current: Mapping[str, float], measure: str) -> Learnt:
    """`current` has the signals in the order of the candidates' shares."""
    start, sign = tuple(current.values()), direction(measure)
    scoring = np.flatnonzero(candidates.shares.any(axis=(0, 1))).tolist()
    # Only ratios order the hits, so one signal stays as it is, and scores keep their size beside boosts.
    anchor = next((n for n in scoring if start[n]), None)
    free = [n for n in scoring if n != anchor]

    @cache
    def values(weights: Weights) -> Values:
        return MEASURES[measure](candidates.ranked_by(weights))

    def fit(chosen: NDArray[np.bool_]) -> Weights:
        return coordinate_ascent(lambda weights: sign * float(values(weights)[chosen].mean()), start, free)

    before = values(start)
    folds, held_out = np.random.default_rng(0).permutation(len(before)) % FOLDS, np.zeros(len(before))
    for fold in range(FOLDS):
        held_out[folds == fold] = values(fit(folds != fold))[folds == fold]
    weights = dict(zip(current, fit(np.ones(len(before), bool)), strict=True))
    gain = estimate(sign * held_out - sign * before)
    return Learnt(measure, len(before), dict(current), weights, float(before.mean()), float(held_out.mean()), gain)
