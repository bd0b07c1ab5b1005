"""Joins the candidates' scores: each signal on the common scale, then a weighted sum over signals and clauses."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from crosslens.internal.v1.ranking_pb2 import Column, RankResponse
from crosslens.signals import SIGNALS
from crosslens.tensors import values_of
from crosslens.v1.search_pb2 import Explanation
from crosslens.wiring.stages import Stages
from crosslens_gateway.search.lists.ranked import Ranked
from crosslens_gateway.search.queries.probes import Probe
from crosslens_gateway.search.queries.query import Described, Query
from crosslens_gateway.search.scales import Evidence, Scale, Scaled, Scores, Seen

_SCALES = Stages[Scale]("crosslens_gateway.search.scales")
_TELLING = 0.05
"""The share of the query's weight from which a clause has a say in which hits are confident."""


def fuse(query: Query, candidates: RankResponse) -> list[Ranked]:
    """The candidates, best first. A clause that counts against lowers those that match it, and raises none."""
    items = list(candidates.items)
    if not items:
        return []
    positive = sum(clause.weight for clause in query.clauses if clause.weight > 0)
    shares: dict[str, Scores] = defaultdict(lambda: np.zeros(len(items)))
    own, matched = defaultdict(list), []
    pieces, wanted, unwanted = np.full(len(items), -1), np.zeros(len(items), bool), np.zeros(len(items), bool)
    plausible = {
        id(clause): np.zeros(len(items), bool) for clause in query.clauses if clause.weight >= _TELLING * positive
    }
    for name, clause, scaled in _scaled(query, candidates):
        weight = SIGNALS[name].weight * query.weights[name] * clause.weight / positive
        shares[name] += weight * (scaled.common if clause.weight > 0 else np.maximum(scaled.common, 0))
        if clause.weight < 0:
            unwanted |= scaled.confident & (-clause.weight >= _TELLING * positive)
            continue
        own[name].append(scaled.own)
        matched.append(scaled.words)
        if id(clause) in plausible and weight:
            wanted |= scaled.confident
            plausible[id(clause)] |= scaled.confident | scaled.plausible
        pieces = np.where(pieces < 0, scaled.pieces, pieces)

    fused = sum(shares.values(), np.zeros(len(items))).round(5).tolist()
    signals = {name: np.mean(scores, axis=0, dtype=float).round(5).tolist() for name, scores in own.items()}
    shown, confident = pieces.tolist(), np.all([wanted, ~unwanted, *plausible.values()], axis=0).tolist()
    ranked = [
        Ranked(item, fused[n], {name: scores[n] for name, scores in signals.items()}, shown[n], confident[n])
        for n, item in enumerate(items)
    ]
    for n, each in enumerate(ranked if query.request.explain else ()):
        words = dict.fromkeys(word for words_of in matched for word in words_of(n))
        each.explanation = Explanation(shares={name: round(share[n], 5) for name, share in shares.items()}, words=words)
    return sorted(ranked, key=lambda each: (-each.score, each.id))


def _scaled(query: Query, candidates: RankResponse) -> Iterator[tuple[str, Described, Scaled]]:
    columns = list(zip(query.probes, candidates.columns, strict=True))
    centres = {probe.stored.name: _evidence(probe, column) for probe, column in columns if probe.role == "centre"}
    evidence: dict[tuple[int, bool, str], list[Evidence]] = defaultdict(list)
    for probe, column in columns:
        if probe.role in ("clause", "against"):
            centre = centres.get(probe.stored.name) if probe.medium == "picture" else None
            evidence[probe.clause, probe.stored.vector.sparse, probe.stored.signal.name].append(
                _evidence(probe, column, centre)
            )
    seen: dict[int, Seen] = defaultdict(lambda: Seen(np.zeros(len(candidates.items))))
    for (number, _, name), found in sorted(evidence.items(), key=lambda entry: entry[0]):
        clause = query.clauses[number]
        scaled = _SCALES.get(SIGNALS[name].scale)(query.settings.model, clause, found, seen[number])
        seen[number] = Seen(seen[number].scores + scaled.common, seen[number].sure or bool(scaled.confident.any()))
        yield name, clause, scaled


def _evidence(probe: Probe, column: Column, centre: Evidence | None = None) -> Evidence:
    scores, pieces = values_of(column.scores), np.array(column.pieces, np.int32)
    return Evidence(
        probe,
        scores,
        pieces,
        values_of(column.sample),
        column.peak,
        values_of(column.details).reshape(len(scores), -1),
        centre,
    )
