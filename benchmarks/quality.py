"""Ranking quality on the judged sets, through the public API."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from math import log2
from pathlib import Path
from statistics import mean

from crosslens.client import Client, CollectionClient
from tests.product import Home, Server

Measure = Callable[[list[str], set[str]], float]


def recall_at_1(ranked: list[str], relevant: set[str]) -> float:
    return len(relevant.intersection(ranked[:1])) / len(relevant)


def average_precision(ranked: list[str], relevant: set[str]) -> float:
    ranks = [rank for rank, item in enumerate(ranked, 1) if item in relevant]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(relevant)


def ndcg_at_10(ranked: list[str], relevant: set[str]) -> float:
    gain = sum(1 / log2(rank + 1) for rank, item in enumerate(ranked[:10], 1) if item in relevant)
    return gain / sum(1 / log2(rank + 1) for rank in range(1, min(len(relevant), 10) + 1))


def score(
    collection: CollectionClient, folder: Path, measure: Measure, limit: int, signals: Sequence[str] = ()
) -> float:
    relevant = defaultdict(set)
    for query, _, item, grade in map(str.split, (folder / "qrels.txt").read_text().splitlines()):
        if int(grade):
            relevant[query].add(item)
    scores = []
    for query in map(json.loads, (folder / "queries.jsonl").read_text().splitlines()):
        found = collection.search(query.get("text", ""), item=query.get("item", ""), signals=signals, limit=limit)
        scores.append(measure([hit.id for hit in found.hits], relevant[query["id"]]))
    return mean(scores)


def measure(data: Path, scratch: Path) -> None:
    with Server(Home(scratch / "home"), "--root", data) as server, Client(server.grpc) as client:

        def ingested(catalogue: Path) -> CollectionClient:
            collection = client.collection(f"{catalogue.parent.name}-{catalogue.stem}")
            assert not client.wait(collection.ingest(catalogue)).counts.failed
            return collection

        print(f"photos recall@1: {score(ingested(data / 'photos/items.csv'), data / 'photos', recall_at_1, 1):.4f}")
        print(f"scenes mAP: {score(ingested(data / 'scenes/items.csv'), data / 'scenes', average_precision, 100):.4f}")
        for titles in ("items", "items-half-colour", "items-no-colour"):
            products = ingested(data / f"products/{titles}.csv")
            ways = {"semantic": ["semantic"], "words": ["words"], "fused": []}
            figures = (f"{way} {score(products, data / 'products', ndcg_at_10, 10, s):.3f}" for way, s in ways.items())
            print(f"products nDCG@10, {titles}.csv: {', '.join(figures)}")
