"""Joins the candidates' scores: each signal on the common scale, then a weighted sum over signals and clauses."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np

from crosslens.internal.v1.ranking_pb2 import Column, RankResponse
from crosslens.pieces import Kind, piece_of
from crosslens.signals.signal import Signal
from crosslens.signals.stored import signals_in_use
from crosslens.tensors import values_of
from crosslens.v1.search_pb2 import Explanation
from crosslens.wiring.stages import Stages
from crosslens_gateway.search.lists.ranked import Ranked, best_first
from crosslens_gateway.search.queries.probes import Probe
from crosslens_gateway.search.queries.query import Query
from crosslens_gateway.search.scales import Evidence, Scale, Scaled, Scores, Seen
from crosslens_gateway.search.verdicts import verdicts

_SCALES = Stages[Scale]("crosslens_gateway.search.scales")
_TELLING = 0.05
"""The share of the query's weight from which a clause has a say in which hits are confident."""
_SURE_OF_WORDS = 100
_STRONG = 0.75
"""The weight, beside the strongest signal's, from which a signal has a say in that."""


def fuse(query: Query, candidates: RankResponse) -> list[Ranked]:
    """The candidates, best first. A clause that counts against lowers those that match it, and raises none."""
    items = list(candidates.items)
    if not items:
        return []
    positive = query.positive_weight
    shares: dict[str, Scores] = defaultdict(lambda: np.zeros(len(items)))
    own, matched = defaultdict(list), []
    pieces, claims, unwanted = np.full(len(items), -1), np.full(len(items), -np.inf), np.zeros(len(items), bool)
    telling = {n: list[Scaled]() for n, each in enumerate(query.clauses) if each.weight >= _TELLING * positive}
    in_use = signals_in_use(query.settings)
    for name, number, strength, scaled in _scaled(query, candidates):
        clause = query.clauses[number]
        weight = strength * query.weights[name] * clause.weight / positive
        shares[name] += weight * (scaled.common if clause.weight > 0 else np.maximum(scaled.common, 0))
        if clause.weight < 0:
            unwanted |= scaled.confident & (-clause.weight >= _TELLING * positive and strength >= _STRONG)
            continue
        own[name].append(scaled.own)
        matched.append(scaled.words)
        if number in telling and weight and strength >= _STRONG:
            telling[number].append(scaled)
        claim = _claim(in_use[name], scaled)
        pieces, claims = np.where(claim > claims, scaled.pieces, pieces), np.maximum(claim, claims)
    for probe, column in zip(query.probes, candidates.columns, strict=True):
        if probe.role == "feedback" and len(sample := values_of(column.sample)):
            standard = (values_of(column.scores) - sample.mean()) / max(float(sample.std()), 1e-9)
            shares["feedback"] += probe.weight * np.nan_to_num(standard)

    fused = sum(shares.values(), np.zeros(len(items))).round(5).tolist()
    signals = {name: np.mean(scores, axis=0, dtype=float).round(5).tolist() for name, scores in own.items()}
    shown = pieces.tolist()
    confident, lacking = verdicts([*telling.values()], ~unwanted)
    ranked = [
        Ranked(
            item, fused[n], {name: scores[n] for name, scores in signals.items()}, shown[n], confident[n], lacking[n]
        )
        for n, item in enumerate(items)
    ]
    for each in ranked if query.request.relevant else ():
        each.confident |= each.id in query.request.relevant
    for n, each in enumerate(ranked if query.request.explain else ()):
        words = dict.fromkeys(word for words_of in matched for word in words_of(n))
        each.explanation = Explanation(shares={name: round(share[n], 5) for name, share in shares.items()}, words=words)
    return best_first(ranked)


def _scaled(query: Query, candidates: RankResponse) -> Iterator[tuple[str, int, float, Scaled]]:
    """Each signal's name, clause, weight and scores. Where only weak signals score a clause, the strongest has 1."""
    signals, columns = signals_in_use(query.settings), list(zip(query.probes, candidates.columns, strict=True))
    centres = {probe.stored.name: _evidence(probe, column) for probe, column in columns if probe.role == "centre"}
    evidence: dict[tuple[int, str], list[Evidence]] = defaultdict(list)
    strongest: dict[int, float] = defaultdict(float)
    for probe, column in columns:
        if probe.role in ("clause", "against"):
            centre = centres.get(probe.stored.name) if probe.medium == "picture" else None
            evidence[probe.clause, probe.stored.signal_name].append(_evidence(probe, column, centre))
            if query.weights[probe.stored.signal_name]:
                strongest[probe.clause] = max(strongest[probe.clause], min(probe.stored.signal.weight, 1))
    seen: dict[int, Seen] = defaultdict(lambda: Seen(np.zeros(len(candidates.items))))
    for number, name in sorted(evidence, key=lambda key: (key[0], _turn(signals[key[1]]), key[1])):
        signal = signals[name]
        scaled = _scale(signal.scale)(query.settings.model, query.clauses[number], evidence[number, name], seen[number])
        seen[number] = Seen(seen[number].scores + scaled.common, seen[number].sure or bool(scaled.confident.any()))
        yield name, number, signal.weight / (strongest[number] or 1), scaled


def _claim(signal: Signal, scaled: Scaled) -> Scores:
    """How strongly a signal's best piece asks to be the one that its hit shows."""
    by_terms = signal.scale == "coverage"
    claim = scaled.common + _SURE_OF_WORDS * scaled.confident * by_terms
    # An item's fields ride on its first picture, but say nothing about it.
    of_fields = (scaled.pieces < piece_of(Kind.PASSAGE, 0)) & (by_terms and not signal.reads)
    return np.where(scaled.pieces < 0, -np.inf, np.where(of_fields, -1e9, claim))


def _turn(signal: Signal) -> tuple[bool, float]:
    """The model's signals come first, since words count for more where those overlook them. The weak come last."""
    return not signal.of_model, -signal.weight


@cache
def _scale(name: str) -> Scale:
    return _SCALES.find(name)()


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
