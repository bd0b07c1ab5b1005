"""A dense score in standard deviations above the mean of a fixed sample of the collection."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from crosslens.inference.models import is_default
from crosslens_gateway.search.queries.clauses import Described
from crosslens_gateway.search.queries.cosines import USUAL_HUBNESS, bar_for_pictures, unrelated
from crosslens_gateway.search.scales import Evidence, Scaled, Scores, Seen

_LEAST_DEVIATION = 0.01
# The model's usual cosines count as a few more members of the sample, so that the only text among a thousand
# pictures can still stand out.
_PRIOR_MEMBERS = 16
# The model learnt to match texts with pictures. Between two texts, its cosine says as much about style as subject.
_TEXT_TO_TEXT = 0.5
_CORRECTION = 0.5
"""The share of a picture's closeness to queries in general that is taken off its closeness to this one."""

_NEAR_THE_PEAK = 0.025
"""Where some pictures show all of "black shirt", those that show only a shirt are about this far behind."""
_PART_OF_THE_PEAK, _LEAST_PEAK = 0.5, 0.08
_PLAUSIBLE = 1.5
_CONFIDENT_DEVIATIONS = 3.5
"""For a model whose cosines are not known."""


class StandardScore:
    """Each stored vector is standardised apart, and an item takes its best. With none, it scores the mean."""

    def __call__(self, model: str, clause: Described, evidence: Sequence[Evidence], seen: Seen) -> Scaled:
        standard = np.array([_standardise(model, each) for each in evidence])
        best = np.where(np.isnan(standard), -np.inf, standard).argmax(axis=0), np.arange(standard.shape[1])
        own, pieces = np.array([each.scores for each in evidence]), np.array([each.pieces for each in evidence])
        bars = [_bar(model, clause, each) for each in evidence]
        confident = [
            z > _CONFIDENT_DEVIATIONS if bar is None else s > bar for z, s, bar in zip(standard, own, bars, strict=True)
        ]
        common = _or_zero(standard[best])
        return Scaled(
            common,
            _or_zero(own[best]),
            pieces[best],
            np.any(confident, axis=0),
            common > _PLAUSIBLE,
            shows_part=np.any([_shows_part(model, clause, each) for each in evidence], axis=0),
        )


def _standardise(model: str, evidence: Evidence) -> Scores:
    if not len(evidence.sample):
        return np.full_like(evidence.scores, np.nan)
    query, stored = evidence.probe.medium, evidence.probe.stored.vector.medium
    mean, deviation = _spread(model, evidence)
    scores = evidence.scores - mean
    if query == "text" and evidence.details.any():
        scores -= _CORRECTION * (evidence.details[:, 0] - USUAL_HUBNESS)
    if evidence.centre:
        scores -= _CORRECTION * (evidence.centre.scores - evidence.centre.sample.mean())
    return scores * ((_TEXT_TO_TEXT if query == stored == "text" else 1) / deviation)


def _spread(model: str, evidence: Evidence) -> tuple[float, float]:
    mean, variance = float(evidence.sample.mean()), float(evidence.sample.var())
    if usual := unrelated(model, evidence.probe.medium, evidence.probe.stored.vector.medium):
        share = _PRIOR_MEMBERS / (_PRIOR_MEMBERS + len(evidence.sample))
        mean, variance = mean + share * (usual.mean - mean), variance + share * (usual.deviation**2 - variance)
    return mean, max(float(variance**0.5), _LEAST_DEVIATION)


def _bar(model: str, clause: Described, evidence: Evidence) -> float | None:
    """The cosine above which a hit is confident."""
    query, stored = evidence.probe.medium, evidence.probe.stored.vector.medium
    usual = unrelated(model, query, stored)
    if usual is None or not len(evidence.sample):
        return None
    if query == stored:  # Where all items are alike, as product shots are, it takes more.
        return max(usual.beyond, (1 + _spread(model, evidence)[0]) / 2)
    return max(bar_for_pictures(clause.text), evidence.peak - _NEAR_THE_PEAK)


def _shows_part(model: str, clause: Described, evidence: Evidence) -> NDArray[np.bool_]:
    """A word that no picture shows, such as a name, lowers every cosine. The nearest pictures may show the rest."""
    of_pictures = is_default(model) and evidence.probe.stored.vector.medium == "picture"
    lowered = of_pictures and evidence.peak < bar_for_pictures(clause.text) + _NEAR_THE_PEAK
    return evidence.scores > (_PART_OF_THE_PEAK * max(evidence.peak, _LEAST_PEAK) if lowered else np.inf)


def _or_zero(scores: Scores) -> Scores:
    return np.where(np.isnan(scores), 0, scores)
