"""What `eval` finds out from the runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from crosslens_cli.evaluation.bootstrap import Estimate, estimate
from crosslens_cli.evaluation.judged.queries import Query
from crosslens_cli.evaluation.measures import MEASURES, direction
from crosslens_cli.evaluation.measures.grades import DEPTH, Values, grades_of
from crosslens_cli.evaluation.measures.precision_recall import precision_recall
from crosslens_cli.evaluation.runs import FUSED, Run

_WORST = 10


@dataclass(frozen=True)
class Scored:
    answered: int
    """How many queries it found anything for. If none, it has no measures."""
    measures: dict[str, Estimate]
    precision_recall: list[float]


@dataclass(frozen=True)
class Comparison:
    best_signal: str
    difference: Estimate
    """Fused, less that signal."""


@dataclass(frozen=True)
class Weak:
    id: str
    query: str
    ndcg: float
    first_relevant_rank: int | None
    first_hit: str | None


@dataclass(frozen=True)
class Report:
    collection: str
    queries: int
    rankings: dict[str, Scored]
    fused_against_best: dict[str, Comparison]
    worst: list[Weak]


def report_on(collection: str, queries: Sequence[Query], runs: Mapping[str, Run]) -> Report:
    rankings, values = {}, {}
    for name, run in runs.items():
        grades = grades_of(run, [query.relevant for query in queries])
        values[name] = {measure: of(grades) for measure, of in MEASURES.items()}
        if answered := sum(map(bool, run)):
            estimates = {measure: estimate(each) for measure, each in values[name].items()}
            rankings[name] = Scored(answered, estimates, precision_recall(grades).tolist())
        else:
            rankings[name] = Scored(0, {}, [])
    signals = [name for name in runs if name != FUSED and rankings[name].answered]
    compared = {measure: _compare(measure, signals, values) for measure in MEASURES if len(signals) > 1}
    return Report(collection, len(queries), rankings, compared, _worst(queries, runs[FUSED], values[FUSED]))


def _compare(measure: str, signals: Sequence[str], values: Mapping[str, Mapping[str, Values]]) -> Comparison:
    best = max(signals, key=lambda name: direction(measure) * values[name][measure].mean())
    return Comparison(best, estimate(values[FUSED][measure] - values[best][measure]))


def _worst(queries: Sequence[Query], run: Run, values: Mapping[str, Values]) -> list[Weak]:
    ndcg, ranks = values["ndcg@10"], values["mean-rank"]
    return [
        Weak(
            queries[n].id,
            str(queries[n]),
            float(ndcg[n]),
            int(ranks[n]) if ranks[n] <= DEPTH else None,
            next(iter(run[n]), None),
        )
        for n in np.lexsort((-ranks, ndcg))[:_WORST]
        if not np.isclose(ndcg[n], 1)
    ]
