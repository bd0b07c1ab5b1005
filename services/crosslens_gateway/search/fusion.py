"""Joins the candidates' scores: each signal on the common scale, then a weighted sum."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from crosslens.internal.v1.ranking_pb2 import RankResponse
from crosslens.signals import SIGNALS
from crosslens.tensors import values_of
from crosslens.wiring.stages import Stages
from crosslens_gateway.search.query import Query
from crosslens_gateway.search.scales import Evidence, Scale

_SCALES = Stages[Scale]("crosslens_gateway.search.scales")


class Ranked(NamedTuple):
    id: str
    score: float
    signals: dict[str, float]
    piece: int


def fuse(query: Query, candidates: RankResponse, limit: int) -> list[Ranked]:
    """The best candidates, in order. Clauses count equally, and a signal's own score is its mean over them."""
    items = list(candidates.items)
    if not items:
        return []
    evidence: dict[tuple[str, int], list[Evidence]] = defaultdict(list)
    for probe, column in zip(query.probes, candidates.columns, strict=True):
        scores, pieces, sample = (
            values_of(column.scores),
            np.array(column.pieces, np.int32),
            values_of(column.sample),
        )
        evidence[probe.stored.signal.name, probe.clause].append(
            Evidence(probe.medium, probe.stored.vector, scores, pieces, sample)
        )
    total, best_pieces = np.zeros(len(items)), np.full(len(items), -1)
    own = defaultdict(list)
    for (name, _), found in sorted(evidence.items(), key=lambda entry: entry[0]):
        scaled = _SCALES.get(SIGNALS[name].scale)(query.settings.model, found)
        total += SIGNALS[name].weight * scaled.common
        own[name].append(scaled.own)
        best_pieces = np.where(best_pieces < 0, scaled.pieces, best_pieces)
    total /= len({clause for _, clause in evidence})

    fused, shown = total.round(5).tolist(), best_pieces.tolist()
    signals = {
        name: (sum(scores, np.zeros(len(items))) / len(scores)).round(5).tolist() for name, scores in own.items()
    }
    order = sorted(range(len(items)), key=lambda n: (-fused[n], items[n]))[:limit]
    return [Ranked(items[n], fused[n], {name: scores[n] for name, scores in signals.items()}, shown[n]) for n in order]
