"""Building the HNSW index of a collection that is being searched and written to."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.scale.clusters import CLUSTERS, DIMENSIONS, vectors_in
from crosslens.filters import parse
from crosslens_index.stores.contract import Point, Space
from crosslens_index.stores.edge import EdgeStore
from crosslens_index.stores.edge_indexer import Schedule
from crosslens_index.stores.edge_shard import INDEXED_POINTS

POINTS, QUERIES, DEPTH = 60_000, 50, 100
SPACE = Space("dense", DIMENSIONS)
# `group` follows the clusters, so that filter mostly leaves out the query's own neighbourhood.
FILTERS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "": lambda price, group: price >= 0,
    "price:<1": lambda price, group: price < 1,
    "price:<10": lambda price, group: price < 10,
    "price:<50": lambda price, group: price < 50,
    "group:<4": lambda price, group: group < 4,
    "price:<70 AND NOT group:3": lambda price, group: (price < 70) & (group != 3),
}


def indexing(data: Path, scratch: Path) -> None:
    """The vectors are made up. `data` is not used."""
    random = np.random.default_rng(0)
    clusters = random.integers(CLUSTERS, size=POINTS + QUERIES)
    made = vectors_in(clusters, random).astype(np.float16).astype(np.float32)
    vectors, queries = made[:POINTS], made[POINTS:]
    distances = -queries @ vectors.T
    prices, groups = random.integers(100, size=POINTS), clusters[:POINTS] % 10

    def put(store: EdgeStore, numbers: range) -> None:
        fields = {n: {"title": f"item {n}", "price": int(prices[n]), "group": int(groups[n])} for n in numbers}
        points = [Point(str(n), 0, 0, {SPACE.name: vectors[n]}, fields[n]) for n in numbers]
        store.replace("bench", [point.item for point in points], points)
        store.flush("bench")

    def report(store: EdgeStore, when: str) -> None:
        for query in queries:  # The first use of each mapped page is slow.
            store.nearest("bench", SPACE, query, DEPTH)
        for text, passes in FILTERS.items():
            filter, allowed, seconds, found = parse(text), passes(prices, groups), [], 0
            for query, exact in zip(queries, np.argsort(np.where(allowed, distances, np.inf))[:, :10], strict=True):
                start = time.perf_counter()
                matches = store.nearest("bench", SPACE, query, DEPTH, filter=filter)
                seconds.append(time.perf_counter() - start)
                found += len({int(match.item) for match in matches[:10]} & set(exact))
            speed, recall = 1000 * np.median(seconds), found / 10 / QUERIES
            print(f"{when}, {text or 'no filter'} ({allowed.mean():.0%}): {speed:.1f} ms, recall@10 {recall:.3f}")

    store = EdgeStore(scratch, Schedule(points=POINTS + 1))
    store.ensure("bench", [SPACE])
    for first in range(0, POINTS, 1000):
        put(store, range(first, first + 1000))
    report(store, "before")
    store.close()

    store = EdgeStore(scratch, Schedule(quiet_seconds=1))
    store.sample("bench", SPACE, 1)
    began = last = time.perf_counter()
    stall, written = 0.0, False
    while not (scratch / "bench" / INDEXED_POINTS).exists() or len(list(scratch.iterdir())) > 1:
        if not written and last - began > 10:
            put(store, range(1000))
            written, last = True, time.perf_counter()
        # Timed from one answer to the next, so that waiting for the GIL counts too.
        time.sleep(0.05)
        store.nearest("bench", SPACE, queries[0], DEPTH)
        stall, last = max(stall, time.perf_counter() - last - 0.05), time.perf_counter()
    print(f"build: {last - began:.0f} s, longest wait for a search {1000 * stall:.0f} ms")
    report(store, "after")
    store.close()
