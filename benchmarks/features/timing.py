"""Runs the features, and prints a row for each. FEATURES, a regular expression, picks some by name."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from statistics import median

from threadpoolctl import threadpool_limits

from benchmarks.features import table
from benchmarks.features.bare import Bare
from benchmarks.features.over_http import HttpChannel
from benchmarks.features.shop import Shop
from benchmarks.features.sources import sources
from benchmarks.features.table import Feature
from benchmarks.scale.served import MemoryWatch, wait_for_index
from benchmarks.speed import seconds
from crosslens.client import Client
from crosslens.v1.jobs_pb2 import Job
from tests.product import Home, Server

SMALL, LARGE = 500, 22_000
_CALLS, _COMMANDS = 7, 1


def features(data: Path, scratch: Path) -> None:
    for size in map(int, os.environ.get("SIZES", f"{SMALL},{LARGE}").split(",")):
        (folder := scratch / str(size)).mkdir()
        _measure(Shop(data, folder, size))


def _measure(shop: Shop) -> None:
    bare, small = Bare(shop), shop.size == SMALL
    reach = "--root", shop.scratch, "--root", shop.data, "--allow-network", "127.0.0.1/32"
    with Server(Home(shop.scratch / "home"), *reach) as server, MemoryWatch(server) as watch, threadpool_limits(1):
        print(f"\n{shop.size:,} items, in ms | bare | gRPC, first | gRPC | HTTP | command", flush=True)
        timer = Timer(server, every_way=small)
        timer.finish(timer.grpc, timer.grpc.collection("warm").ingest(*shop.pictures))
        timer.grpc.delete_collection("warm")
        timer.run([Feature("ingest", bare.ingest, lambda c: c.ingest(shop.catalogue), None, table.nothing)], True)
        wait_for_index(server, shop.size)
        for group in table.searches, table.jobs, table.items, table.upkeep:
            timer.run(group(shop, bare))
        with sources(shop, 1 if small else 10) as kinds:
            timer.run(kinds, collection="files")
        print(f"peak memory: {watch.peak()}")


class Timer:
    """Without `every_way`, a long feature runs through one interface. The others only start it, and wait."""

    def __init__(self, server: Server, every_way: bool) -> None:
        self._home, self._every_way, self._channel = server.home, every_way, HttpChannel(server.url)
        self.grpc, self._http = Client(server.grpc), self._channel.client()

    def run(self, features: list[Feature], always: bool = False, collection: str = "default") -> None:
        for feature in features:
            if always or re.search(os.environ.get("FEATURES", ""), feature.name):
                times = self._times(feature, collection, alone=always)
                cells = ("" if each is None else f"{1000 * each:,.{int(each < 0.01)}f}" for each in times)
                print(" | ".join([feature.name, *cells]), flush=True)

    def finish(self, client: Client, outcome: object) -> None:
        if isinstance(outcome, Job):
            job = client.wait(outcome)
            assert job.state == Job.STATE_FINISHED and not job.counts.failed, job

    def _times(self, feature: Feature, name: str, alone: bool) -> list[float | None]:
        def timed(work: Callable[[], object], runs: int) -> float:
            times = []
            for _ in range(1 if feature.undo else runs):
                self._channel.converting = 0
                times.append(seconds(work) - self._channel.converting)
                if feature.undo:
                    self.finish(self.grpc, feature.undo(self.grpc.collection(name)))
            return median(times)

        def call(client: Client, runs: int) -> float:
            self._channel.close()  # The server may have closed it meanwhile.
            return timed(lambda: self.finish(client, feature.api(client.collection(name))), runs)

        def command() -> None:
            words = feature.command()
            self._home.run(*words, *([] if name == "default" else ["-c", name]))

        bare = median(seconds(feature.bare) for _ in range(1 if feature.undo else _CALLS))
        if not feature.api:
            return [bare, None, None, None, timed(command, _COMMANDS)]
        first = call(self.grpc, 1)
        if alone or (feature.undo and not self._every_way):
            return [bare, first, None, None, None]
        rest = call(self.grpc, _CALLS), call(self._http, _CALLS)
        return [bare, first, *rest, timed(command, _COMMANDS) if feature.command else None]
