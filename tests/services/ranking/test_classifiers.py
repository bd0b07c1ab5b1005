import io

import numpy as np
import pytest
from sklearn.covariance import ShrunkCovariance
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from crosslens.errors import TooLittleDataError
from crosslens.norms import unit_length
from crosslens_ranking.learning.classifiers import boosting, fisher
from crosslens_ranking.taggers import Items
from crosslens_ranking.taggers.classifier import CLASSIFIERS, Classifier

NO_TEXTS = np.zeros((0, 0), np.float32)


def blobs(count, spread=1.0, classes=3, dimensions=8, seed=1):
    labels = np.arange(count) % classes
    centres = np.random.default_rng(0).normal(size=(classes, dimensions))
    return unit_length(centres[labels] + spread * np.random.default_rng(seed).normal(size=(count, dimensions))), labels


def items_of(rows, labels, words=None):
    return Items({"picture": rows}, words or [[]] * len(rows), [[str(label)] for label in labels])


def scores_of(name, rows, labels):
    return CLASSIFIERS[name].scores(CLASSIFIERS[name].fit(rows, labels, labels.max() + 1), rows)


def judged(tagger, items):
    guesses = [guess for [guess] in tagger.predict(items)]
    right = [[guess.value] == values for guess, values in zip(guesses, items.values, strict=True)]
    return np.array(right), np.array([guess.confidence for guess in guesses])


def test_svm_agrees_with_liblinear():
    rows, labels = blobs(90)
    theirs = LinearSVC(C=CLASSIFIERS["svm"].cost).fit(rows, labels).decision_function(rows)
    np.testing.assert_allclose(scores_of("svm", rows, labels), theirs, atol=0.05)


def test_fisher_agrees_with_scikit_learn():
    rows, labels = blobs(91)
    theirs = LinearDiscriminantAnalysis("lsqr", covariance_estimator=ShrunkCovariance(shrinkage=fisher.SHRINKAGE))
    expected = theirs.fit(rows, labels).decision_function(rows)
    np.testing.assert_allclose(scores_of("fisher", rows, labels), expected, atol=1e-3)


def test_neighbours_agree_with_scikit_learn():
    rows, labels = blobs(90)
    theirs = KNeighborsClassifier(10, metric="cosine", weights=lambda distances: np.exp(-10 * distances))
    expected = theirs.fit(rows, labels).predict_proba(rows)
    np.testing.assert_allclose(scores_of("neighbours", rows, labels), expected, atol=1e-4)


def test_boosting_agrees_with_scikit_learn():
    rows, labels = blobs(90, classes=2)
    rows = np.sign(rows)  # Then both have the same stumps to choose from.
    theirs = GradientBoostingRegressor(n_estimators=boosting.ROUNDS, learning_rate=boosting.RATE, max_depth=1)
    np.testing.assert_allclose(
        scores_of("boosting", rows, labels)[:, 1], theirs.fit(rows, labels).predict(rows), atol=0.01
    )


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_stored_arrays_predict_with_honest_confidences(name):
    tagger, restored, stored = Classifier(name), Classifier(), io.BytesIO()
    report = tagger.fit(items_of(*blobs(400, 1.5)), NO_TEXTS)
    assert (report.classifier, list(report.accuracies)) == (name, [name])
    np.savez(stored, allow_pickle=False, **tagger.learned)
    restored.learned = dict(np.load(io.BytesIO(stored.getvalue())))
    right, confidences = judged(restored, items_of(*blobs(1000, 1.5, seed=2)))
    assert right.mean() > 0.65
    assert confidences.mean() == pytest.approx(right.mean(), abs=0.07)
    assert confidences[right].mean() > confidences[~right].mean() + 0.05
    assert restored.predict(Items({}, [], [])) == []


def test_cross_validation_finds_that_no_line_separates_the_classes():
    rows, labels = blobs(200, 0.1, classes=2)
    rows[np.arange(200) % 4 < 2] *= -1
    report = Classifier().fit(items_of(rows, labels), NO_TEXTS)
    assert report.classifier in ("neighbours", "boosting")
    assert report.accuracies["svm"] < 0.8 < report.accuracies[report.classifier]


def test_words_that_tell_only_broad_groups_do_not_drown_the_picture():
    def catalogue(seed):
        rows, labels = blobs(400, 2.2, classes=40, dimensions=200, seed=seed)
        others = np.random.default_rng(seed).integers(0, 100, (400, 3))
        return items_of(rows, labels, [[f"group{labels[at] // 2}", *map(str, others[at])] for at in range(400)])

    tagger = Classifier()
    tagger.fit(catalogue(1), NO_TEXTS)
    assert judged(tagger, catalogue(2))[0].mean() > 0.95


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_fewest_labels_a_rare_class_and_empty_vectors_give_sound_guesses(name):
    values = [["a", "ignored"], ["b"], ["a"], ["b"], ["rare"], []]
    items = Items({"picture": blobs(6)[0] * np.float32([[1], [1], [0], [1], [1], [0]])}, [[]] * 6, values)
    tagger = Classifier(name)
    tagger.fit(items, NO_TEXTS)
    assert all(guess.value in ("a", "b", "rare") and 0 < guess.confidence <= 1 for [guess] in tagger.predict(items))


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([], "at least 2 different values with 2 items each, and has 0"),
        ([0] * 9, r"has 1 \(labelled items: 9, different values: 1\)"),
        ([0, 1, 2], r"has 0 \(labelled items: 3, different values: 3\)"),
        ([*range(501), 0, 1], "at most 500 different values, and has 501"),
    ],
)
def test_labels_that_cannot_be_learnt_say_what_is_needed(labels, message):
    with pytest.raises(TooLittleDataError, match=message):
        Classifier().fit(items_of(blobs(len(labels))[0], labels), NO_TEXTS)


@pytest.mark.parametrize("value", [0, 0.3])
def test_items_that_are_all_alike_are_refused(value):
    with pytest.raises(TooLittleDataError, match="vectors or words that differ between items, and has none in 6"):
        Classifier().fit(items_of(np.full((6, 8), value, np.float32), [0, 1] * 3), NO_TEXTS)
