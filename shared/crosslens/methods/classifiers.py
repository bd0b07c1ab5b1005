"""The classifiers that can fill a field. Each is the class of its name in ranking's `learning/classifiers/`."""

CLASSIFIER_NAMES = ("svm", "fisher", "neighbours", "boosting")
"""A tie in cross-validation goes to the first."""
