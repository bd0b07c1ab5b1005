"""Keeps what is derived from a collection's items, and mends it as they change."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from cachetools import LRUCache
from sqlalchemy import Connection

from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens_index.ledger.changes import Changes, between


@dataclass
class _Slot[Kept]:
    value: Kept | None = None
    generation: int = 0
    weight: int = 1
    lock: threading.Lock = field(default_factory=threading.Lock)


class Keeper[Kept]:
    """Holds values up to a total weight, dropping those least recently used. Each is made by one caller at a time."""

    def __init__(self, room: int, weigh: Callable[[Kept], int] = lambda _: 1) -> None:
        self._slots: LRUCache[Hashable, _Slot[Kept]] = LRUCache(room, getsizeof=lambda slot: slot.weight)
        self._weigh, self._lock = weigh, threading.Lock()

    def get(
        self,
        db: Connection,
        settings: CollectionSettings,
        key: Hashable,
        make: Callable[[], Kept],
        mend: Callable[[Kept, Changes], Kept | None] | None = None,
    ) -> Kept:
        """The value at the settings' generation or a later one. `mend` returns None to have it made anew."""
        with self._lock:
            slot = self._slots.setdefault((settings.id, key), _Slot())
        with slot.lock:
            if slot.value is None or slot.generation < settings.generation:
                mended = None
                if mend and slot.value is not None:
                    changes = between(db, settings.id, slot.generation, settings.generation)
                    mended = None if changes is None else mend(slot.value, changes)
                slot.value, slot.generation = make() if mended is None else mended, settings.generation
                self._put(settings, key, slot)
            return slot.value

    def weigh_again(self, settings: CollectionSettings, key: Hashable) -> None:
        """For a value that has grown since it was got."""
        with self._lock:
            slot = self._slots.get((settings.id, key))
        if slot:
            self._put(settings, key, slot)

    def _put(self, settings: CollectionSettings, key: Hashable, slot: _Slot[Kept]) -> None:
        weight = 1 if slot.value is None else self._weigh(slot.value)
        with self._lock:
            self._slots.pop((settings.id, key), None)
            if weight <= self._slots.maxsize:
                slot.weight = weight
                self._slots[settings.id, key] = slot
