"""A dense score in standard deviations above the mean of a fixed sample of the collection."""

from collections.abc import Sequence

import numpy as np

from crosslens.inference.models import DEFAULT_MODEL, TRANSFORMERS_PREFIX
from crosslens.tensors import Dense
from crosslens_gateway.search.scales import Evidence, Scaled

_LEAST_DEVIATION = 0.01

# The mean and deviation of the cosine between unrelated things, by the two media. They count as a few more
# members of the sample, so that the only text among a thousand pictures can still stand out.
_UNRELATED = {
    DEFAULT_MODEL: {
        frozenset({"picture"}): (0.50, 0.07),
        frozenset({"text"}): (0.70, 0.15),
        frozenset({"picture", "text"}): (0.00, 0.035),
    }
}
_PRIOR_MEMBERS = 16
# The model learnt to match texts with pictures. Between two texts, its cosine says as much about style as subject.
_TEXT_TO_TEXT = 0.5


class StandardScore:
    """Each stored vector is standardised apart, and an item takes its best. With none, it scores the mean."""

    def __call__(self, model: str, evidence: Sequence[Evidence]) -> Scaled:
        standard = np.array([_standardise(model, each) for each in evidence])
        best = np.where(np.isnan(standard), -np.inf, standard).argmax(axis=0), np.arange(standard.shape[1])
        own, pieces = np.array([each.scores for each in evidence]), np.array([each.pieces for each in evidence])
        return Scaled(_or_zero(standard[best]), _or_zero(own[best]), pieces[best])


def _standardise(model: str, evidence: Evidence) -> Dense:
    sample = evidence.sample
    if not len(sample):
        return np.full_like(evidence.scores, np.nan)
    mean, variance = float(sample.mean()), float(sample.var())
    if unrelated := _UNRELATED.get(model.removeprefix(TRANSFORMERS_PREFIX)):
        usual_mean, usual_deviation = unrelated[frozenset({evidence.query, evidence.stored.medium})]
        share = _PRIOR_MEMBERS / (_PRIOR_MEMBERS + len(sample))
        mean, variance = mean + share * (usual_mean - mean), variance + share * (usual_deviation**2 - variance)
    trust = _TEXT_TO_TEXT if evidence.query == evidence.stored.medium == "text" else 1.0
    return (evidence.scores - mean) * (trust / max(float(variance**0.5), _LEAST_DEVIATION))


def _or_zero(scores: Dense) -> Dense:
    return np.where(np.isnan(scores), np.float32(0), scores)
