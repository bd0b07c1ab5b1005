"""A mixture of diagonal Gaussians, p(x) = Σ w N(x; μ, σ²), by expectation-maximisation (Dempster et al., 1977)."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crosslens.norms import softmax
from crosslens.tensors import Dense, Descriptors
from crosslens_encoding.encoders import Encoder
from crosslens_encoding.encoders.dictionaries.sample import distinct_rows, sample_rows

_LEAST_EACH = 20
_FLOOR = 1e-4
"""The share of the sample's mean variance added to each variance, so that none collapses on repeated descriptors."""


@dataclass(frozen=True)
class WithMixture:
    rows: Dense
    weights: Dense
    means: Dense
    variances: Dense

    def posteriors(self) -> Dense:
        """For each row, the probability that each component made it."""
        precisions = 1 / self.variances
        constants = np.log(self.weights) - (self.means**2 * precisions + np.log(self.variances)).sum(axis=1) / 2
        logs = self.rows @ (self.means * precisions).T - self.rows**2 @ (precisions.T / 2) + constants
        return softmax(logs.astype(np.float32, copy=False))


class Gmm(Encoder):
    def __init__(self, size: int) -> None:
        self._size = size

    def fit(self, features: Sequence[Descriptors]) -> None:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.mixture import GaussianMixture
        from threadpoolctl import threadpool_limits

        rows = sample_rows(features, _LEAST_EACH * self._size, 2**16)
        distinct_rows(rows, self._size)
        floor = _FLOOR * float(rows.var(axis=0).mean())
        mixture = GaussianMixture(
            self._size, covariance_type="diag", tol=0.01, reg_covar=floor, max_iter=30, random_state=0
        )
        with threadpool_limits(1, "openmp"), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            mixture.fit(rows.astype(np.float64))
        found = {"weights": mixture.weights_, "means": mixture.means_, "variances": mixture.covariances_}
        self.learned = {name: array.astype(np.float32) for name, array in found.items()}

    def transform(self, feature: Descriptors) -> WithMixture:
        return WithMixture(feature.rows, **self.learned)
