"""Loading a running server, and what can be seen of it from outside."""

import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple, Self

import psutil
from threadpoolctl import threadpool_limits

from crosslens.client import Client
from crosslens.v1.items_pb2 import Item
from crosslens_index.stores.edge_indexer import Schedule
from crosslens_index.stores.edge_shard import INDEXED_POINTS
from tests.product import Server, eventually

_LONGEST_WAIT_SECONDS = 3600


class Memory(NamedTuple):
    """In GB, of the server and its child processes together."""

    resident: float
    """RSS, which counts the pages of mapped files. The system takes those back when it needs room."""
    own: float
    """RSS without mapped files. Only Linux tells them apart."""

    def __str__(self) -> str:
        return f"{self.resident:.2f} GB resident, {self.own:.2f} GB without mapped files"


def memory_of(server: Server) -> Memory:
    process, resident, mapped = psutil.Process(server.process.pid), 0, 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            info = each.memory_info()
            resident, mapped = resident + info.rss, mapped + getattr(info, "shared", 0)
    return Memory(resident / 1e9, (resident - mapped) / 1e9)


class MemoryWatch:
    """Takes a reading every second."""

    def __init__(self, server: Server) -> None:
        self.readings = [memory_of(server)]
        self._server, self._done, self._thread = server, threading.Event(), threading.Thread(target=self._watch)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._done.set()
        self._thread.join()

    def peak(self) -> Memory:
        return Memory(*map(max, zip(*self.readings, strict=True)))

    def _watch(self) -> None:
        while not self._done.wait(1):
            self.readings.append(memory_of(self._server))


def load(client: Client, collection: str, items: Iterable[Item]) -> float:
    """The items a second, from the making of the first until the last can be searched."""
    begun = time.perf_counter()
    with threadpool_limits(1):  # Threads that make the vectors would spin on the server's cores.
        count = client.collection(collection).stream(items)
    while client.get_collection(collection).pending_count:
        time.sleep((time.perf_counter() - begun) / 200)  # Each call counts the items, which would slow a large load.
    rate = count / (time.perf_counter() - begun)
    assert client.get_collection(collection).item_count == count
    return rate


def wait_for_index(server: Server, points: int) -> float:
    """The seconds until the home's one collection has no build to come."""
    begun, vectors = time.perf_counter(), server.home.folder / "vectors"

    def is_built() -> bool:
        with suppress(FileNotFoundError):
            [shard, *drafts] = vectors.iterdir()
            return not drafts and not Schedule().is_due(points, int((shard / INDEXED_POINTS).read_text()))
        return False

    if Schedule().is_due(points, 0):
        eventually(is_built, _LONGEST_WAIT_SECONDS)
    return time.perf_counter() - begun
