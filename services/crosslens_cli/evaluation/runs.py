"""A run is the ids that one way of ranking finds for each query, best first."""

from collections.abc import Sequence

from crosslens.client import CollectionClient
from crosslens_cli.evaluation.judged.queries import Query
from crosslens_cli.evaluation.measures.grades import DEPTH
from crosslens_cli.evaluation.searching import for_each, search

type Run = Sequence[Sequence[str]]

FUSED = "fused"


def collect_runs(
    collection: CollectionClient, queries: Sequence[Query], signals: Sequence[str], depth: int = DEPTH
) -> dict[str, Run]:
    """The run of each signal alone, and of all of them fused."""
    ways = {signal: (signal,) for signal in signals} | {FUSED: tuple(signals)}

    def rank(query: Query) -> dict[tuple[str, ...], list[str]]:
        return {
            used: [hit.id for hit in search(collection, query, signals=used, limit=depth)]
            for used in set(ways.values())
        }

    answers = for_each(queries, rank)
    return {name: [answer[used] for answer in answers] for name, used in ways.items()}
