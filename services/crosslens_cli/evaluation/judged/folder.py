"""Joins a folder's queries to their judgements, and says what does not fit."""

import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import batched
from pathlib import Path

from crosslens import limits
from crosslens.client import CollectionClient
from crosslens.errors import InvalidArgumentError
from crosslens_cli.evaluation.judged.qrels import read_qrels
from crosslens_cli.evaluation.judged.queries import Query, read_queries
from crosslens_cli.terminal import say


def read_folder(folder: Path, sample: int | None = None) -> list[Query]:
    """The queries that have a relevant item, or a seeded sample of them."""
    written, qrels = read_queries(folder / "queries.jsonl"), read_qrels(folder / "qrels.txt")
    # A search leaves its own item out, so a judgement of that item could never be met.
    queries = [
        replace(query, relevant={i: g for i, g in qrels.get(query.id, {}).items() if g > 0 and i != query.item})
        for query in written
    ]
    judged = [query for query in queries if query.relevant]
    if not judged:
        raise InvalidArgumentError(
            str(folder / "qrels.txt"), "it gives no query of queries.jsonl a grade above 0; check that the ids agree"
        )
    _note("Queries left out, having no relevant item", [f"{q.id} ({q.place})" for q in queries if not q.relevant])
    _note("Judged queries that queries.jsonl lacks", sorted(qrels.keys() - {query.id for query in queries}))
    return random.Random(0).sample(judged, sample) if sample and sample < len(judged) else judged


def answerable(collection: CollectionClient, queries: Sequence[Query]) -> list[Query]:
    """Leaves out the queries by an item that the collection lacks."""
    relevant = {item for query in queries for item in query.relevant}
    absent = _absent(collection, sorted(relevant | {query.item for query in queries if query.item}))
    kept = [query for query in queries if query.item not in absent]
    if relevant <= absent or not kept:
        which = "judged items" if kept else "items that the queries search by"
        raise InvalidArgumentError(
            collection.name, f'it has none of the {which}, such as "{min(absent)}"; check the collection and the ids'
        )
    _note("Relevant items that the collection lacks, which count as missed", sorted(relevant & absent))
    _note(
        "Queries left out, as the collection lacks their item",
        [f"{query.id} ({query.place})" for query in queries if query.item in absent],
    )
    return kept


def _absent(collection: CollectionClient, ids: Sequence[str]) -> set[str]:
    """Pinning lists those of the ids that exist, where a batch read would fail at the first that does not."""
    absent = set(ids)
    for some in batched(ids, limits.LISTED_IDS):
        absent.difference_update(hit.id for hit in collection.search(pinned=some, count=True, limit=len(some)).hits)
    return absent


def _note(what: str, cases: Sequence[str]) -> None:
    if cases:
        say(f"{what}: {cases[0]}" + f" and {len(cases) - 1:,} more" * (len(cases) > 1))
