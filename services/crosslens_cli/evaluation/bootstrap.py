"""Confidence intervals for a mean over queries."""

from dataclasses import dataclass

import numpy as np

from crosslens_cli.evaluation.measures.grades import Values

_RESAMPLES = 2000


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float

    def text(self, sign: str = "") -> str:
        return f"{self.mean:{sign}.3f} ({self.low:{sign}.3f} to {self.high:{sign}.3f})"


def estimate(values: Values) -> Estimate:
    """The mean and its 95% percentile bootstrap interval. For a paired interval, pass each query's difference."""
    # Measures take few distinct values, and drawing how often each recurs is the same as drawing the queries.
    distinct, counts = np.unique(values, return_counts=True)
    random, size = np.random.default_rng(0), len(values)
    means = [random.multinomial(size, counts / size) @ distinct / size for _ in range(_RESAMPLES)]
    low, high = np.percentile(means, [2.5, 97.5])
    return Estimate(float(values.mean()), float(low), float(high))
