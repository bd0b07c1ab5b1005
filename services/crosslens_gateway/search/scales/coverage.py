"""Word scores, by how much of the query an item covers."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from crosslens.internal.v1.text_pb2 import QueryWords
from crosslens.tensors import Sparse, unpack
from crosslens_gateway.search.queries.clauses import Described
from crosslens_gateway.search.scales import Evidence, Scaled, Scores, Seen

_EXACT, _PHRASE = 40, 10
_COMPARED = 10
_CONFIDENT_COVERAGE = 0.7
_MOST_SHARED = 4
"""The most words that a text and a picture may share between them. Each way to share them costs a run of the model."""


class Coverage:
    """coverage² × (strength + blindness), where coverage is the share of the query's words that an item has.

    A title with every word asked for is strong evidence. One with half of them is weak, and squaring keeps it from
    outvoting the picture. Strength is how prominently the item has them. Blindness is how far the dense signals
    overlook the items that cover most, as they do for a brand or a model number: words then have to do all the work.
    """

    def __call__(self, model: str, clause: Described, evidence: Sequence[Evidence], seen: Seen) -> Scaled:
        [found], query = evidence, clause.words
        terms = unpack(found.probe.query)
        assert isinstance(terms, Sparse)
        rows = found.details.T if found.details.size else np.zeros((len(terms.indices), len(found.scores)))
        strengths = dict(zip(terms.indices.tolist(), rows, strict=True))

        def best(forms: Sequence[QueryWords.Form], *, by_strength: bool = False) -> Scores:
            each = [f.weight * (strengths[f.index] if by_strength else strengths[f.index] > 0) for f in forms]
            return np.asarray(np.max(each, axis=0) if each else np.zeros(len(found.scores)), float)

        has = np.array([best(word.forms) for word in query.words] or [best([])])
        credit = np.sum([best(word.forms, by_strength=True) for word in query.words], axis=0)
        coverage, strength = has.mean(axis=0), credit / np.maximum(has.sum(axis=0), 1e-6)
        blindness = _blindness(coverage, seen.scores) if clause.text and clause.weight > 0 else 0
        exact, phrase = best(query.exact), np.all([strengths[index] > 0 for index in query.phrase], axis=0)
        # A passing mention should not overtake a picture of the thing, but it should one that is merely the nearest.
        say = np.minimum(strength, 1) ** 2 if seen.sure else 1
        common = coverage**2 * (strength + blindness * say) + _EXACT * exact
        confident = (has.min(axis=0) > 0) & (coverage >= _CONFIDENT_COVERAGE) & phrase
        return Scaled(
            common + _PHRASE * phrase if query.phrase else common,
            np.where(np.isnan(found.scores), 0, found.scores),
            found.pieces,
            confident | (exact > 0),
            words=partial(_matched, query, strengths),
            lacking=partial(_lacking, clause, has, phrase),
        )


def _blindness(coverage: Scores, seen: Scores) -> float:
    covering = seen[coverage >= coverage.max()]
    count = min(_COMPARED, len(covering))
    return float(np.sort(seen)[-count:].mean() - np.sort(covering)[-count:].mean())


def _lacking(clause: Described, has: Scores, phrase: NDArray[np.bool_], candidate: int) -> str:
    words = clause.words.words
    if not clause.text or len(words) > _MOST_SHARED or (clause.words.phrase and not phrase[candidate]):
        return ""
    lacked = [word.text for n, word in enumerate(words) if not has[n, candidate]]
    return " ".join(lacked) if len(lacked) < len(words) else ""


def _matched(query: QueryWords, strengths: dict[int, Scores], candidate: int) -> list[str]:
    matched = []
    for word in query.words:
        if forms := [form for form in word.forms if strengths[form.index][candidate] > 0]:
            other = max(forms, key=lambda form: form.weight).text
            matched.append(f"{word.text} ({other})" if other else word.text)
    return matched
