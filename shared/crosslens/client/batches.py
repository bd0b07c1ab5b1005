"""Packs any number of items into the messages of a stream."""

from collections.abc import Iterable, Iterator

from crosslens import limits
from crosslens.v1.items_pb2 import Item, WriteItemsRequest

_BYTES = 4 * limits.MEGABYTE


class Batches:
    """gRPC reads it in a thread of its own, and would lose an error of the caller's iterator, so that is kept."""

    def __init__(self, parent: str, items: Iterable[Item]) -> None:
        self._parent, self._items = parent, items
        self.count = 0
        self.error: Exception | None = None

    def __iter__(self) -> Iterator[WriteItemsRequest]:
        batch, size = dict[str, Item](), 0
        try:
            for item in self._items:
                if item.id in batch or len(batch) == limits.BATCH_ITEMS or size > _BYTES:
                    yield WriteItemsRequest(parent=self._parent, items=batch.values())
                    batch, size = {}, 0
                batch[item.id], size = item, size + item.ByteSize()
                self.count += 1
        except Exception as error:
            self.error = error
        if batch:
            yield WriteItemsRequest(parent=self._parent, items=batch.values())
