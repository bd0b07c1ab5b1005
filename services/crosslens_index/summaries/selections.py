"""All the items that pass a filter."""

import sys
from bisect import bisect_left
from collections.abc import Sequence

from sqlalchemy import Connection

from crosslens.filters.tree import Filter
from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens_index.ledger.changes import Changes
from crosslens_index.ledger.keeping import Keeper
from crosslens_index.stores.contract import SCROLL_PAGE, VectorStore, point_id

type Items = tuple[str, ...]

_SCANNED_PER_BISECTION = 300
_ITEMS_KEPT = 4_000_000
_LEAST_WEIGHT = 1000
"""So that many small selections, each with its filter, take no more room than a few large ones."""


class Selections:
    def __init__(self, store: VectorStore) -> None:
        self._store = store
        self._kept = Keeper[Items](_ITEMS_KEPT, weigh=lambda items: len(items) + _LEAST_WEIGHT)

    def passing(self, db: Connection, settings: CollectionSettings, filter: Filter) -> Items:
        """In the order of their heads' ids. It is the same object for as long as the same items pass."""

        def make() -> Items:
            # Selections share their strings.
            return tuple(map(sys.intern, self._store.items(settings.id, heads_passing=filter)))

        def mend(kept: Items, changes: Changes) -> Items | None:
            if len(changes.items) > max(SCROLL_PAGE, len(kept) // 8):
                return None
            passing = {head.item for head in self._store.heads(settings.id, filter, len(changes.items), changes.items)}
            if not (moved := passing ^ _among(kept, changes.items)):
                return kept
            mended = list(kept)
            for item in moved:
                if item in passing:
                    mended.insert(_place(mended, item), sys.intern(item))
                else:
                    del mended[_place(mended, item)]
            return tuple(mended)

        return self._kept.get(db, settings, filter, make, mend)


def _among(kept: Items, items: set[str]) -> set[str]:
    if len(kept) < _SCANNED_PER_BISECTION * len(items):
        return items.intersection(kept)
    return {item for item in items for place in [_place(kept, item)] if item in kept[place : place + 1]}


def _place(items: Sequence[str], item: str) -> int:
    return bisect_left(items, point_id(item, 0), key=lambda each: point_id(each, 0))
