"""Refuses a field that no item has, which is nearly always a typing mistake."""

import difflib
import threading

from cachetools import LRUCache

from crosslens.errors import InvalidArgumentError
from crosslens.filters.scanner import spell
from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens_index.stores.contract import VectorStore

_MOST_NAMES = 10_000


class FieldNames:
    """Remembers each collection's field names until its points change."""

    def __init__(self, store: VectorStore) -> None:
        self._store = store
        self._names: LRUCache[tuple[str, int], frozenset[str]] = LRUCache(64)
        self._lock = threading.Lock()

    def check(self, settings: CollectionSettings, name: str, request_field: str) -> None:
        known = self._known(settings)
        # A list that was cut short cannot show that a name is missing.
        if not {name, spell((name,))} & known and 0 < len(known) < _MOST_NAMES:
            raise InvalidArgumentError(request_field, f"no item has the field {name}; {_way_out(name, known)}")

    def _known(self, settings: CollectionSettings) -> frozenset[str]:
        key = settings.id, settings.generation
        with self._lock:
            if key not in self._names:
                self._names[key] = frozenset(self._store.field_names(settings.id, _MOST_NAMES))
            return self._names[key]


def _way_out(name: str, known: frozenset[str]) -> str:
    by_folded = {each.casefold(): each for each in sorted(known | {"id"})}
    if name == "id":
        return "an item's id is not a field, and can only be filtered on"
    close = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    return f"did you mean {by_folded[close[0]]}?" if close else "a search with --json shows the items' fields"
