"""Ridge regression, with the penalty whose leave-one-out error is least (Rifkin and Lippert, 2007).

With the hat matrix H, the prediction for a row from all the others is (Hy - hy) / (1 - h), where h is H's diagonal.
"""

import numpy as np

from crosslens.tensors import Dense
from crosslens_encoding.encoders.spaces.fitting.affine import Affine

_PENALTIES = np.logspace(-4.5, 1, 12, dtype=np.float32)
"""As shares of the largest eigenvalue."""
_MOST_JUDGED = 64
"""The penalty is chosen on this many of the targets' columns, those that vary most."""


class Ridge:
    """Decomposes the features once, after which each penalty and each target is cheap."""

    def __init__(self, features: Dense) -> None:
        from scipy.linalg import eigh

        self._mean = features.mean(axis=0)
        centred = features - self._mean
        if len(centred) < centred.shape[1] // 2:
            axes = np.linalg.svd(centred, full_matrices=False)[2].T
        else:
            axes = eigh(centred.T @ centred, driver="evd")[1][:, ::-1]
        self._axes = np.ascontiguousarray(axes)
        self.components: Dense = centred @ self._axes
        """The features on their principal axes, the widest first."""
        self._squares = np.square(self.components)
        self.eigenvalues: Dense = self._squares.sum(axis=0)

    def regress(self, targets: Dense, penalty: float | None = None) -> tuple[Affine, Dense]:
        """The map from features to targets, and each row's prediction from the other rows."""
        penalty, mean = penalty or self.best_penalty(targets), targets.mean(axis=0)
        weights = self.components.T @ (targets - mean) / (self.eigenvalues + penalty)[:, None]
        head = Affine.about(self._mean, self._axes @ weights)
        return Affine(head.weights, head.bias + mean), self._held_out(weights, targets - mean, penalty) + mean

    def best_penalty(self, targets: Dense) -> float:
        judged = targets[:, np.argsort(-targets.var(axis=0), kind="stable")[:_MOST_JUDGED]]
        judged = judged - judged.mean(axis=0)
        moments = self.components.T @ judged

        def error(penalty: float) -> float:
            weights = moments / (self.eigenvalues + penalty)[:, None]
            return float(np.square(self._held_out(weights, judged, penalty) - judged).sum())

        penalties: list[float] = (_PENALTIES * self.eigenvalues.max(initial=1e-6)).tolist()
        return min(penalties, key=error)

    def _held_out(self, weights: Dense, centred_targets: Dense, penalty: float) -> Dense:
        leverages = np.minimum(self._squares @ (1 / (self.eigenvalues + penalty)) + 1 / len(self._squares), 1 - 1e-5)
        residuals = centred_targets - self.components @ weights
        return np.asarray(centred_targets - residuals / (1 - leverages)[:, None], np.float32)
