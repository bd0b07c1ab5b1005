"""Semantic matching (Rasiwasia et al., 2010): Σ P(class | x) · P(class | y), the chance that two share a class."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from crosslens.norms import softmax
from crosslens.tensors import Dense
from crosslens_encoding.encoders.spaces import Side
from crosslens_encoding.encoders.spaces.fitting.affine import Affine
from crosslens_encoding.encoders.spaces.fitting.posteriors import classify, indicators
from crosslens_encoding.encoders.spaces.fitting.ridge import Ridge
from crosslens_encoding.encoders.spaces.projected import ProjectedSpace


class SemanticMatching(ProjectedSpace):
    """Has a dimension for each class."""

    def _heads(self, features: Sequence[Dense], classes: NDArray[np.intp]) -> list[Affine]:
        labelled, targets = indicators(classes)
        return [classify(Ridge(each[labelled]), targets).head for each in features]

    def stored(self, side: Side, vector: Dense) -> Dense:
        return softmax(self._project(side, vector))
