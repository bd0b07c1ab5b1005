"""How a classifier does on rows that it has not seen."""

from dataclasses import dataclass

import numpy as np

from crosslens.norms import softmax
from crosslens.tensors import Dense
from crosslens_ranking.learning import Labels
from crosslens_ranking.learning.classifiers import Method

FOLDS = 5
ENOUGH = 1500
"""With this many rows held out, accuracy is known to about 0.01, and the other folds are skipped."""


@dataclass(frozen=True)
class Trial:
    accuracy: float
    error: float
    """The accuracy's standard error."""
    temperature: float
    """At which the classifier is right as often as it says."""


def cross_validate(method: Method, features: Dense, labels: Labels) -> Trial:
    shuffled = np.random.default_rng(0).permutation(len(labels))
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    classes = int(labels.max()) + 1
    scores, truth = [], list[int]()
    for fold in range(min(FOLDS, len(labels))):
        held = by_class[fold::FOLDS]
        learned = method.fit(np.delete(features, held, axis=0), np.delete(labels, held), classes)
        scores.append(method.scores(learned, features[held]))
        truth += labels[held].tolist()
        if len(truth) >= ENOUGH:
            break
    return _trial(np.vstack(scores), np.array(truth))


def _trial(scores: Dense, labels: Labels) -> Trial:
    """Temperature scaling (Guo et al., 2017), by the log loss of the first guess's confidence.

    Platt's (1999) softened targets keep a few rows, all of them right, from making the classifier certain.
    """
    right = scores.argmax(axis=1) == labels
    targets = np.where(right, (right.sum() + 1) / (right.sum() + 2), 1 / ((~right).sum() + 2))

    def loss(temperature: float) -> float:
        confidences = softmax(scores / temperature).max(axis=1).clip(1e-4, 1 - 1e-4)
        return -float(targets @ np.log(confidences) + (1 - targets) @ np.log1p(-confidences))

    coarse = min(np.geomspace(1e-3, 1e4, 15).tolist(), key=loss)
    fine = min((coarse * np.geomspace(1 / 3, 3, 23)).tolist(), key=loss)
    return Trial(float(right.mean()), float(right.std() / np.sqrt(len(right))), fine)
