"""Where a batch waits between two stages."""

from typing import Protocol

from crosslens.internal.v1.records_pb2 import Batch
from crosslens.wiring.storage.blobs import Blobs

BATCHES = "batches"


class Shelf(Protocol):
    def put(self, key: str, batch: Batch) -> None: ...

    def take(self, key: str) -> Batch | None:
        """None for a task that ran before. If its taker dies, the lease brings the batch back."""


class MemoryShelf:
    """For a queue that is in memory too."""

    def __init__(self) -> None:
        self._batches: dict[str, Batch] = {}

    def put(self, key: str, batch: Batch) -> None:
        self._batches[key] = batch

    def take(self, key: str) -> Batch | None:
        return self._batches.pop(key, None)


class BlobShelf:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs

    def put(self, key: str, batch: Batch) -> None:
        self._blobs.write(f"{BATCHES}/{key}", batch.SerializeToString())

    def take(self, key: str) -> Batch | None:
        data = self._blobs.read(f"{BATCHES}/{key}")
        self._blobs.delete(f"{BATCHES}/{key}")
        return Batch.FromString(data) if data else None
