"""The services as separate processes: what outages cost, and what a second worker brings."""

import os
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import ExitStack
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.speed import copies, seconds
from crosslens.client import Client
from crosslens.inference.models import DEFAULT_MODEL, find_model
from crosslens.inference.towers import ImageTower, load_image_tower
from tests.clusters import ClusterServer
from tests.outages import OUTAGES, Load

_ITEMS, _DOWN_SECONDS = 5000, 5
_BARE = 80


def outages(data: Path, scratch: Path) -> None:
    with ClusterServer(scratch / "cluster", scratch) as server, Client(server.grpc) as client:
        load = Load(server, client, "outages", scratch)
        for outage in OUTAGES:
            resumed, settled = load.through(outage, -(-_ITEMS // len(OUTAGES)), _DOWN_SECONDS)
            print(f"{outage}: an item was finished {resumed:.1f} s after the restart, and all {settled:.1f} s after")
        load.verify()
        print(f"{len(load.prices):,} items are there once each, with their last writes, and none failed")


def workers(data: Path, scratch: Path) -> None:
    """The other processes are not pinned, so they take from the second worker's core what was free beside the first.

    The bare model takes turns with them, since two virtual cores are seldom twice as fast as one.
    """
    photos = sorted((data / "photos/images").iterdir())
    taken, bare = {1: 0.0, 2: 0.0}, {1: 0.0, 2: 0.0}
    with ExitStack() as stack:
        clients, spawn = {}, get_context("spawn")
        towers = [stack.enter_context(ProcessPoolExecutor(1, spawn, os.sched_setaffinity, (0, {n}))) for n in (0, 1)]
        for count in taken:
            pinned = {"replicas": {"image": count}, "cores": {"image": 0, "image-2": 1}}
            server = stack.enter_context(ClusterServer(scratch / f"cluster-{count}", scratch, **pinned))
            clients[count] = stack.enter_context(Client(server.grpc))
        for turn in range(3):
            folder = copies(photos[turn:] + photos[:turn] if turn else photos[:64], scratch / str(turn))[0].parent
            for count, client in clients.items():
                spent = seconds(lambda c=client, f=folder: c.wait(c.collection().ingest(f)))
                alone = seconds(lambda n=count: wait([tower.submit(_embed, _BARE // n) for tower in towers[:n]]))
                if turn:  # The first warms up.
                    taken[count], bare[count] = taken[count] + spent, bare[count] + alone
    print(f"one worker: {2 * len(photos) / taken[1]:.1f} a second; two: {taken[1] / taken[2]:.2f}× as fast")
    print(f"the bare model on one core: {2 * _BARE / bare[1]:.1f} a second; on two: {bare[1] / bare[2]:.2f}× as fast")


def _embed(count: int) -> None:
    _tower().embed([np.zeros((224, 224, 3), np.uint8)] * count)


@cache
def _tower() -> ImageTower:
    return load_image_tower(find_model(DEFAULT_MODEL))
