"""The experiment of iLike: searches by seed items, plain and reweighted by terms, through the public API."""

import json
import random
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from crosslens.client import Client, CollectionClient
from crosslens.v1.search_pb2 import Clause
from tests.product import Home, Server

SEEDS, INITIAL_RESULTS, DEPTH = 5, 10, 10

# A text of almost no weight gives its terms, and leaves the ranking to the seed's picture.
WAYS: dict[str, Callable[[str], dict[str, Any]]] = {
    "picture alone, with the query's terms": lambda text: {
        "signals": ["semantic"],
        "clauses": [Clause(text=text, weight=0.001)],
    },
    "picture alone, with its title's terms": lambda text: {"signals": ["semantic"]},
    "item and text, default signals": lambda text: {"text": text},
    "item alone, default signals": lambda text: {},
}


def _judged(folder: Path) -> list[tuple[dict[str, str], set[str]]]:
    relevant = defaultdict(set)
    for query, _, item, grade in map(str.split, (folder / "qrels.txt").read_text().splitlines()):
        if int(grade):
            relevant[query].add(item)
    queries = map(json.loads, (folder / "queries.jsonl").read_text().splitlines())
    return [(query, relevant[query["id"]]) for query in queries]


def _precisions(collection: CollectionClient, relevant: set[str], **query: Any) -> list[float]:
    """Plain, then reweighted."""
    found = (collection.search(**query, reweight=reweight, limit=DEPTH).hits for reweight in (False, True))
    return [sum(hit.id in relevant for hit in hits) / DEPTH for hits in found]


def _report(name: str, pairs: list[Any]) -> None:
    """The interval resamples whole queries, since the seeds of one query are not independent."""
    plain, reweighted = np.array(pairs).T
    gains = np.random.default_rng(0).choice(reweighted - plain, (10_000, len(pairs))).mean(axis=1)
    low, high = np.quantile(gains, [0.025, 0.975])
    figures = f"plain {plain.mean():.3f}, reweighted {reweighted.mean():.3f}"
    print(f"{name}: P@{DEPTH} {figures}, gain {(reweighted - plain).mean():+.3f} ({low:+.3f} to {high:+.3f})")


def _products(products: CollectionClient, folder: Path) -> None:
    chance, pairs = random.Random(0), defaultdict(list)
    judged = _judged(folder)
    for query, relevant in judged:
        initial = [hit.id for hit in products.search(query["text"], limit=INITIAL_RESULTS).hits]
        seeds = chance.sample(initial, SEEDS)
        for way, options in WAYS.items():
            found = [_precisions(products, relevant, item=seed, **options(query["text"])) for seed in seeds]
            pairs[way].append(np.mean(found, axis=0))
        colour, kind = query["text"].split(maxsplit=1)
        others = [
            item for q, items in judged if q != query and q["text"].split(maxsplit=1)[1] == kind for item in items
        ]
        if others:
            found = [_precisions(products, relevant, item=s, text=colour) for s in chance.sample(sorted(others), SEEDS)]
            pairs["item of another colour and the wanted colour, default signals"].append(np.mean(found, axis=0))
    for way, of_way in pairs.items():
        _report(way, of_way)


def _scenes(scenes: CollectionClient, folder: Path) -> None:
    _report(
        "item alone, no terms", [_precisions(scenes, found, item=query["item"]) for query, found in _judged(folder)]
    )


def experiment(data: Path, scratch: Path) -> None:
    with Server(Home(scratch / "home"), "--root", data) as server, Client(server.grpc) as client:
        for name, measure in (("products", _products), ("scenes", _scenes)):
            print(name)
            collection = client.collection(name)
            assert not client.wait(collection.ingest(data / name / "items.csv")).counts.failed
            measure(collection, data / name)
