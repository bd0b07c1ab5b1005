"""The services as separate processes: what outages cost, and what a second worker brings."""

from contextlib import ExitStack
from pathlib import Path

from benchmarks.speed import copies, seconds
from crosslens.client import Client
from tests.clusters import ClusterServer
from tests.outages import OUTAGES, Load

_ITEMS, _DOWN_SECONDS = 5000, 5


def outages(data: Path, scratch: Path) -> None:
    with ClusterServer(scratch / "cluster", scratch) as server, Client(server.grpc) as client:
        load = Load(server, client, "outages", scratch)
        for outage in OUTAGES:
            resumed, settled = load.through(outage, -(-_ITEMS // len(OUTAGES)), _DOWN_SECONDS)
            print(f"{outage}: an item was finished {resumed:.1f} s after the restart, and all {settled:.1f} s after")
        load.verify()
        print(f"{len(load.prices):,} items are there once each, with their last writes, and none failed")


def workers(data: Path, scratch: Path) -> None:
    """The other processes are not pinned, so they take from the second worker's core what was free beside the first."""
    photos, taken = sorted((data / "photos/images").iterdir()), {1: 0.0, 2: 0.0}
    with ExitStack() as stack:
        clients = {}
        for count in taken:
            pinned = {"replicas": {"image": count}, "cores": {"image": 0, "image-2": 1}}
            server = stack.enter_context(ClusterServer(scratch / f"cluster-{count}", scratch, **pinned))
            clients[count] = stack.enter_context(Client(server.grpc))
        for turn in range(3):
            folder = copies(photos[turn:] + photos[:turn] if turn else photos[:100], scratch / str(turn))[0].parent
            for count, client in clients.items():
                spent = seconds(lambda c=client, f=folder: c.wait(c.collection().ingest(f)))
                taken[count] += spent if turn else 0  # The first turn warms up.
    print(f"one worker: {2 * len(photos) / taken[1]:.1f} a second; two: {taken[1] / taken[2]:.2f}× as fast")
