"""Loading, searching and restarting, from a thousand items to a million. Each has a supplied vector and no fields.

MILLION_SIZES, such as "1000,100000", makes it a trial run, which leaves docs/scale.svg alone.
"""

import os
import shutil
import time
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.scale.clusters import blocks
from benchmarks.scale.plot import Panel, plot
from benchmarks.scale.served import Memory, MemoryWatch, load, memory_of, wait_for_index
from benchmarks.speed import seconds
from crosslens.client import Client, new_item
from crosslens.tensors import Dense
from tests.product import ROOT, Home, Server

SIZES = (1000, 10_000, 100_000, 300_000, 1_000_000)
QUERIES, DEPTH = 1000, 10
_ITEM_SEED, _QUERY_SEED, _TURNS_SEED = 0, 1, 2
_TURN = 200


class Figures(NamedTuple):
    rate: float
    build_seconds: float
    peak: Memory
    ready_seconds: float
    median_ms: float
    p95_ms: float
    recall: float
    memory: Memory


def million(data: Path, scratch: Path) -> None:
    """`data` is not used."""
    trial = os.environ.get("MILLION_SIZES")
    sizes, rows = list(map(int, trial.split(","))) if trial else SIZES, []
    for size in sizes:
        rows.append(row := _measure(size, home := Home(scratch / str(size))))
        print(f"{size:,} items: loaded at {row.rate:,.0f} a second, and indexed {row.build_seconds:.0f} s later")
        print(f"  peak meanwhile, with the process that builds the index: {row.peak}")
        print(f"  after a restart, the first search is answered in {row.ready_seconds:.1f} s")
        print(f"  search: median {row.median_ms:.1f} ms, p95 {row.p95_ms:.1f} ms ({row.p95_ms / rows[0].p95_ms:.2f}×)")
        print(f"  recall@{DEPTH} {row.recall:.4f}; after {QUERIES:,} searches, {row.memory}", flush=True)
        if size != sizes[0]:
            print(f"  p95 in turns with {sizes[0]:,} items: {in_turns(Home(scratch / str(sizes[0])), home):.2f}×")
            shutil.rmtree(home.folder)
    ((scratch if trial else ROOT / "docs") / "scale.svg").write_text(plot(sizes, _panels(rows)), "utf-8")


def _measure(size: int, home: Home) -> Figures:
    with Server(home) as server, Client(server.grpc) as client, MemoryWatch(server) as watch:
        vectors = chain.from_iterable(block.tolist() for block in blocks(size, _ITEM_SEED))
        rate = load(client, "default", (new_item(n, vectors={"own": each}) for n, each in enumerate(vectors)))
        build_seconds = wait_for_index(server, size)

    queries = np.vstack(list(blocks(1 + QUERIES, _QUERY_SEED)))
    exact, (first, *asked) = _exact(size, queries[1:]), queries.tolist()
    begun = time.perf_counter()
    with Server(home) as server, Client(server.grpc) as client:
        collection, times, found = client.collection(), [], 0
        assert collection.search(vectors={"own": first}).hits
        ready_seconds = time.perf_counter() - begun
        for query, best in zip(asked, exact.tolist(), strict=True):
            begun = time.perf_counter()
            hits = collection.search(vectors={"own": query}).hits
            times.append(1000 * (time.perf_counter() - begun))
            found += sum(int(hit.id) in best for hit in hits[:DEPTH])
        median, p95 = np.percentile(times, [50, 95])
        return Figures(
            rate, build_seconds, watch.peak(), ready_seconds, median, p95, found / exact.size, memory_of(server)
        )


def in_turns(small: Home, large: Home) -> float:
    """The ratio of their p95s, free of the machine's drift. The first turn reads the files in, and does not count."""
    queries, times = iter(np.vstack(list(blocks(2 * (QUERIES + _TURN), _TURNS_SEED))).tolist()), ([], [])
    with Server(small) as one, Server(large) as other, Client(one.grpc) as first, Client(other.grpc) as second:
        for _ in range(1 + QUERIES // _TURN):
            for client, taken in zip((first, second), times, strict=True):
                search = client.collection().search
                taken += [seconds(partial(search, vectors={"own": query})) for query in islice(queries, _TURN)]
    return np.percentile(times[1][_TURN:], 95) / np.percentile(times[0][_TURN:], 95)


def _exact(size: int, queries: Dense) -> NDArray[np.intp]:
    """Each query's best items, by comparing it with every vector as it was given."""
    ids, scores, start = np.empty((len(queries), 0), np.intp), np.empty((len(queries), 0), np.float32), 0
    for block in blocks(size, _ITEM_SEED):
        ids = np.hstack([ids, np.tile(start + np.arange(len(block)), (len(queries), 1))])
        scores = np.hstack([scores, queries @ block.T])
        best = np.argpartition(scores, -DEPTH)[:, -DEPTH:]
        ids, scores, start = np.take_along_axis(ids, best, 1), np.take_along_axis(scores, best, 1), start + len(block)
    return ids


def _panels(rows: list[Figures]) -> list[Panel]:
    return [
        Panel("Search, ms", {"p95": [r.p95_ms for r in rows], "median": [r.median_ms for r in rows]}),
        Panel(
            "Memory after searching, GB",
            {"resident": [r.memory.resident for r in rows], "without mapped files": [r.memory.own for r in rows]},
        ),
        Panel("From start to first answer, s", {"": [r.ready_seconds for r in rows]}),
        Panel("Loading, items a second", {"": [r.rate for r in rows]}),
        Panel("From loaded to indexed, s", {"": [r.build_seconds for r in rows]}),
        Panel(f"Recall@{DEPTH}", {"": [r.recall for r in rows]}),
    ]
