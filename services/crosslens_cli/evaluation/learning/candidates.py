"""Each query's hits with their shares of the score, from which any weights can be tried without searching again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from crosslens.client import CollectionClient
from crosslens_cli.evaluation.judged.queries import Query
from crosslens_cli.evaluation.measures.grades import DEPTH, Grades, Values, grades_of
from crosslens_cli.evaluation.searching import for_each, search

# Deeper than the measures look, since other weights bring up hits from below.
_POOL = 3 * DEPTH


@dataclass(frozen=True)
class Candidates:
    shares: Values
    """By query, hit and signal, at a weight of 1."""
    rest: Values
    """The part of each hit's score that no weight changes. Minus infinity past a query's last hit."""
    grades: Grades

    def ranked_by(self, weights: Sequence[float]) -> Grades:
        order = np.argsort(-(self.shares @ np.array(weights) + self.rest), axis=1, kind="stable")[:, :DEPTH]
        return replace(self.grades, found=np.take_along_axis(self.grades.found, order, axis=1))


def collect_candidates(collection: CollectionClient, queries: Sequence[Query], signals: Sequence[str]) -> Candidates:
    def explained(query: Query) -> tuple[list[str], Values, Values]:
        hits = search(collection, query, weights=dict.fromkeys(signals, 1), explain=True, limit=_POOL)
        shares, rest = np.zeros((_POOL, len(signals))), np.full(_POOL, -np.inf)
        for n, hit in enumerate(hits):
            parts = dict(hit.explanation.shares)
            shares[n] = [parts.pop(signal, 0) for signal in signals]
            rest[n] = sum(parts.values())
        return [hit.id for hit in hits], shares, rest

    ids, shares, rest = zip(*for_each(queries, explained), strict=True)
    return Candidates(np.array(shares), np.array(rest), grades_of(ids, [query.relevant for query in queries], _POOL))
