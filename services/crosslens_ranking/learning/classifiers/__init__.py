"""One file per classifier. Each learns plain arrays, and predicts from them with NumPy alone."""

import numpy as np

from crosslens.norms import softmax
from crosslens.tensors import Dense
from crosslens_ranking.learning import Labels, Learned


class Method:
    def fit(self, features: Dense, labels: Labels, classes: int) -> Learned:
        """Rows are at most of unit length, with their strongest columns first. A class may have no rows."""
        raise NotImplementedError

    def scores(self, learned: Learned, features: Dense) -> Dense:
        """A column for each class. Unless a classifier says otherwise, they are linear in the features."""
        return np.asarray(features @ learned["coefficients"] + learned["intercepts"], np.float32)

    def probabilities(self, learned: Learned, features: Dense, temperature: float) -> Dense:
        return softmax(self.scores(learned, features) / temperature)


def one_hot(labels: Labels, classes: int) -> Dense:
    return np.asarray(labels[:, None] == np.arange(classes), np.float32)
