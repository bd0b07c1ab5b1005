"""Probabilities of classes: softmax(a ⊙ s + b), where the scores s are a ridge regression of the classes' indicators.

The slopes a and offsets b (vector scaling, Guo et al., 2017) are fitted to leave-one-out scores. That stands in for
a cross-validated logistic regression, at the cost of one decomposition.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosslens.errors import TooLittleDataError
from crosslens.norms import softmax
from crosslens.tensors import Dense
from crosslens_encoding.encoders.spaces import UNLABELLED
from crosslens_encoding.encoders.spaces.fitting.affine import Affine
from crosslens_encoding.encoders.spaces.fitting.ridge import Ridge

_FEWEST_LABELS = 4
_USUAL_SLOPE = 5.0
_SLOPE_PENALTY = 4.0
"""Draws each class's slope to the one that they share, since a rare class says little of its own."""
_OFFSET_PENALTY = 0.3


@dataclass(frozen=True)
class Posteriors:
    head: Affine
    """From features to the logarithms of the probabilities, up to a constant."""
    held_out: Dense
    """Each row's probabilities, from the other rows."""


def indicators(classes: NDArray[np.intp]) -> tuple[NDArray[np.bool_], Dense]:
    """Which pairs are labelled, and for those a column for each class that occurs."""
    labelled = classes != UNLABELLED
    names, numbers = np.unique(classes[labelled], return_inverse=True)
    if len(numbers) < _FEWEST_LABELS:
        raise TooLittleDataError(f"at least {_FEWEST_LABELS} labelled pairs, and has {len(numbers)} of {len(classes)}")
    if len(names) < 2:
        raise TooLittleDataError(f"labels of at least 2 classes, and all {len(numbers)} labels are of one")
    if len(names) == len(numbers):
        raise TooLittleDataError(f"a class with at least 2 pairs, and each of the {len(names)} labels is different")
    return labelled, (numbers[:, None] == np.arange(len(names))).astype(np.float32)


def classify(ridge: Ridge, targets: Dense, regressed: Dense | None = None) -> Posteriors:
    """The rows of `targets` sum to 1. The scores are fitted to `regressed` in their place, if that is given."""
    head, scores = ridge.regress(targets if regressed is None else regressed)
    slopes, offsets = _calibrate(scores, targets)
    return Posteriors(Affine(head.weights * slopes, head.bias * slopes + offsets), softmax(scores * slopes + offsets))


def _calibrate(scores: Dense, targets: Dense) -> tuple[Dense, Dense]:
    from scipy.optimize import minimize

    count, means = targets.shape[1], scores.mean(axis=0)
    centred = scores - means
    # Steps are scaled by each class's size, so that rare and common ones converge together.
    sizes = targets.sum(axis=0) + 1
    steps = 1 / np.sqrt(np.concatenate([[len(targets)], sizes + _SLOPE_PENALTY, sizes]))
    penalties = np.repeat([1, _SLOPE_PENALTY, _OFFSET_PENALTY], [1, count, count])

    def unpack(point: NDArray[Any]) -> tuple[Dense, Dense]:
        shared, own, offsets = np.split((point * steps).astype(np.float32), [1, 1 + count])
        return _USUAL_SLOPE * np.exp(np.minimum(shared + own, 10)), offsets

    def loss(point: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        slopes, offsets = unpack(point)
        found = softmax(centred * slopes + offsets)
        errors, values = found - targets, point * steps
        by_slope = np.einsum("ij,ij->j", errors, centred) * slopes
        gradient = np.concatenate([[by_slope.sum()], by_slope, errors.sum(axis=0)]) + penalties * values
        return float(penalties @ values**2 / 2 - (targets * np.log(found)).sum(dtype=np.float64)), gradient * steps

    start = np.zeros(len(steps))
    slopes, offsets = unpack(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxfun": 30}).x)
    return slopes, offsets - means * slopes
