"""Packs any number of items into the messages of a stream."""

import time
from collections.abc import Iterable, Iterator

from crosslens import limits
from crosslens.v1.items_pb2 import Item, WriteItemsRequest

_BYTES, _SECONDS = 4 * limits.MEGABYTE, 1


class Batches:
    """gRPC reads it in a thread of its own, and would lose an error of the caller's iterator, so that is kept."""

    def __init__(self, parent: str, items: Iterable[Item]) -> None:
        self._parent, self._items = parent, items
        self.count = 0
        self.error: Exception | None = None

    def __iter__(self) -> Iterator[WriteItemsRequest]:
        batch, size, begun = dict[str, Item](), 0, time.monotonic()
        try:
            for item in self._items:
                if item.id in batch:
                    yield self._emptied(batch)
                if not batch:
                    size, begun = 0, time.monotonic()
                batch[item.id], size = item, size + item.ByteSize()
                self.count += 1
                if len(batch) == limits.BATCH_ITEMS or size > _BYTES or time.monotonic() - begun > _SECONDS:
                    yield self._emptied(batch)
        except Exception as error:
            self.error = error
        if batch:
            yield self._emptied(batch)

    def _emptied(self, batch: dict[str, Item]) -> WriteItemsRequest:
        request = WriteItemsRequest(parent=self._parent, items=batch.values())
        batch.clear()
        return request
