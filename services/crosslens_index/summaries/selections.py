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

_ITEMS_KEPT = 4_000_000
_LEAST_WEIGHT = 1000
"""So that many small selections, each with its filter, take no more room than a few large ones."""


class Selections:
    def __init__(self, store: VectorStore) -> None:
        self._store = store
        self._kept = Keeper[list[str]](_ITEMS_KEPT, weigh=lambda items: len(items) + _LEAST_WEIGHT)

    def passing(self, db: Connection, settings: CollectionSettings, filter: Filter) -> Sequence[str]:
        """In the order of their heads' ids. Selections share their strings."""

        def make() -> list[str]:
            return list(map(sys.intern, self._store.items(settings.id, heads_passing=filter)))

        def mend(kept: list[str], changes: Changes) -> list[str] | None:
            if len(changes.items) > max(SCROLL_PAGE, len(kept) // 4):
                return None
            passing = {head.item for head in self._store.heads(settings.id, filter, len(changes.items), changes.items)}
            # Others may be reading the list that was kept.
            mended = kept.copy()
            for item in changes.items.intersection(kept) ^ passing:
                place = bisect_left(mended, _head_of(item), key=_head_of)
                if item in passing:
                    mended.insert(place, sys.intern(item))
                else:
                    del mended[place]
            return mended

        return self._kept.get(db, settings, filter, make, mend)


def _head_of(item: str) -> str:
    return point_id(item, 0)
