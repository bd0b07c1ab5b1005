import numpy as np

from crosslens.norms import unit_length
from crosslens.tensors import Dense
from crosslens_ranking.learning import Labels, Learned
from crosslens_ranking.learning.classifiers import Method

NEIGHBOURS = 10
SHARPNESS = 10


class Neighbours(Method):
    """Each class's share of the nearest rows' votes, a vote being exp(10 cos) (Cover and Hart, 1967; Dudani, 1976)."""

    def fit(self, features: Dense, labels: Labels, classes: int) -> Learned:
        return {"examples": unit_length(features), "labels": labels, "class_count": np.array([classes])}

    def scores(self, learned: Learned, features: Dense) -> Dense:
        cosines = unit_length(features) @ learned["examples"].T
        count = min(NEIGHBOURS, cosines.shape[1])
        nearest = np.argpartition(cosines, -count, axis=1)[:, -count:]
        rows = np.arange(len(features))[:, None]
        votes = np.zeros((len(features), learned["class_count"][0]), np.float32)
        np.add.at(votes, (rows, learned["labels"][nearest]), np.exp(SHARPNESS * cosines[rows, nearest]))
        return np.asarray(votes / votes.sum(axis=1, keepdims=True), np.float32)
