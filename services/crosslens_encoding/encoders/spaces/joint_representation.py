"""A graph-regularised joint representation, after Zhai et al. (2014), with projections by direction, after Yan et al.

It is solved in stages, under each side's kernel, where the papers alternate between linear projections:

1. Y holds each pair's label or, if it has none, the probabilities that its two sides give together.
2. F = (1 - α)Y + αWF smooths them over the graph W of each pair's nearest pairs.
3. A side's stored projection is fitted to F, over all pairs. Its query projection is fitted to a blend of F and what
   is stored of the other side, which is what it will be compared with.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from crosslens.norms import softmax
from crosslens.tensors import Dense
from crosslens_encoding.encoders.spaces import Side
from crosslens_encoding.encoders.spaces.fitting.affine import Affine
from crosslens_encoding.encoders.spaces.fitting.kernels import squared_euclidean
from crosslens_encoding.encoders.spaces.fitting.posteriors import classify, indicators
from crosslens_encoding.encoders.spaces.fitting.ridge import Ridge
from crosslens_encoding.encoders.spaces.projected import ProjectedSpace

_NEIGHBOURS = 10
_SMOOTHING = 0.5
_ROUNDS = 5
_COUPLING = 0.25
"""The other side's share in what a query is fitted to."""


class JointRepresentation(ProjectedSpace):
    """Has a dimension for each class."""

    kernel = True

    def _heads(self, features: Sequence[Dense], classes: NDArray[np.intp]) -> list[Affine]:
        labelled, known = indicators(classes)
        targets = known if labelled.all() else _propagate(features, labelled, known)
        ridges = [Ridge(each) for each in features]
        stored = [classify(ridge, targets) for ridge in ridges]
        queries = [
            classify(ridge, targets, (1 - _COUPLING) * targets + _COUPLING * other.held_out)
            for ridge, other in zip(ridges, stored[::-1], strict=True)
        ]
        return [one.head.beside(other.head) for one, other in zip(stored, queries, strict=True)]

    def stored(self, side: Side, vector: Dense) -> Dense:
        return softmax(self._project(side, vector).reshape(2, -1)[0])

    def query(self, side: Side, vector: Dense) -> Dense:
        return softmax(self._project(side, vector).reshape(2, -1)[1])


def _propagate(features: Sequence[Dense], labelled: NDArray[np.bool_], known: Dense) -> Dense:
    from scipy.sparse import csr_array

    shares, count = known.mean(axis=0), len(labelled)
    logits = -np.log(shares)  # Each side's probabilities hold the classes' shares, which should count once.
    distances = np.zeros((count, count), np.float32)
    for side in features:
        posteriors = classify(Ridge(side[labelled]), known)
        logits = logits + posteriors.head(side)
        # A side shapes the graph as far as it tells the classes apart.
        skill = max(1 - np.square(posteriors.held_out - known).sum() / np.square(shares - known).sum(), 1e-3)
        distances += np.float32(skill / side.var(axis=0).sum()) * squared_euclidean(side, side)
    np.fill_diagonal(distances, np.inf)
    degree = min(_NEIGHBOURS, count // (2 * len(shares)) or 1)
    nearest = np.argpartition(distances, degree, axis=1)[:, :degree].ravel()
    graph = csr_array(
        (np.full(len(nearest), 1 / degree, np.float32), nearest, np.arange(count + 1) * degree), distances.shape
    )
    start = softmax(logits)
    start[labelled] = known
    smooth: Dense = start
    for _ in range(_ROUNDS):
        smooth = (1 - _SMOOTHING) * start + _SMOOTHING * (graph @ smooth)
        smooth[labelled] = known
    return smooth
