"""Fills a field from the items that have it."""

import numpy as np

from crosslens import limits
from crosslens.errors import TooLittleDataError
from crosslens.methods.classifiers import CLASSIFIER_NAMES
from crosslens.tensors import Dense
from crosslens.wiring.stages import Stages
from crosslens_ranking.learning import Labels, Learned
from crosslens_ranking.learning.classifiers import Method
from crosslens_ranking.learning.cross_validation import cross_validate
from crosslens_ranking.learning.multiple_kernels import features, fit_kernels, reweighed, view_weights
from crosslens_ranking.taggers import Guess, Items, Report, Tagger

_METHODS = Stages[Method]("crosslens_ranking.learning.classifiers")
CLASSIFIERS = {name: _METHODS.find(name)() for name in CLASSIFIER_NAMES}
VIEWS_TRIED_ALONE = 3


class Classifier(Tagger):
    """One of CLASSIFIERS, or else the one that does best in cross-validation, on views weighed by their alignment."""

    def __init__(self, classifier: str = "") -> None:
        self.candidates = [classifier] if classifier else list(CLASSIFIERS)

    def fit(self, items: Items, text_vectors: Dense) -> Report:
        rows = [row for row, values in enumerate(items.values) if values]
        classes = {value: label for label, value in enumerate(sorted({items.values[row][0] for row in rows}))}
        labels = np.array([classes[items.values[row][0]] for row in rows], np.intp)
        if (repeated := int((np.bincount(labels) > 1).sum())) < 2:
            raise TooLittleDataError(
                f"at least 2 different values with 2 items each, and has {repeated} "
                f"(labelled items: {len(rows)}, different values: {len(classes)})"
            )
        if len(classes) > limits.CLASSES:
            raise TooLittleDataError(f"a field with at most {limits.CLASSES} different values, and has {len(classes)}")
        kernels = _best_kernels(items, rows, labels)
        examples = features(kernels, items, rows)
        trials = {name: cross_validate(CLASSIFIERS[name], examples, labels) for name in self.candidates}
        best = max(trials, key=lambda name: trials[name].accuracy)
        self.learned = {
            **kernels,
            **CLASSIFIERS[best].fit(examples, labels, len(classes)),
            "classifier": np.array([best]),
            "classes": np.array(list(classes)),
            "temperature": np.array([trials[best].temperature]),
        }
        return Report(best, {name: trial.accuracy for name, trial in trials.items()}, view_weights(kernels))

    def predict(self, items: Items) -> list[list[Guess]]:
        learned = self.learned
        method = CLASSIFIERS[learned["classifier"].item()]
        probabilities = method.probabilities(learned, features(learned, items), learned["temperature"].item())
        return [[Guess(str(learned["classes"][row.argmax()]), float(row.max()))] for row in probabilities]


def _best_kernels(items: Items, rows: list[int], labels: Labels) -> Learned:
    """The aligned weights, unless a view is clearly better alone: alignment overrates one that tells broad groups."""
    mixed = fit_kernels(items, rows, labels)
    weights = {name: weight for name, weight in view_weights(mixed).items() if weight}
    if len(weights) < 2:
        return mixed
    candidates = [mixed] + [
        reweighed(mixed, {name: name == alone for name in view_weights(mixed)}, items, rows)
        for alone in sorted(weights, key=lambda name: -weights[name])[:VIEWS_TRIED_ALONE]
    ]
    trials = [cross_validate(CLASSIFIERS["fisher"], features(kernels, items, rows), labels) for kernels in candidates]
    best = int(np.argmax([trial.accuracy for trial in trials]))
    return candidates[best] if trials[best].accuracy > trials[0].accuracy + trials[0].error else mixed
