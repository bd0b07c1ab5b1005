"""Refuses a field that no item has, which is nearly always a typing mistake."""

import difflib
from collections.abc import Sequence

from crosslens.errors import InvalidArgumentError
from crosslens.filters.scanner import spell
from crosslens.filters.tree import Exists, Or, Path
from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens_index.ledger.database import Database
from crosslens_index.ledger.keeping import Keeper
from crosslens_index.stores.contract import VectorStore

_MOST_NAMES = 10_000


class FieldNames:
    """Remembers an item that has each field. Listing all names takes a pass over the collection, so it comes last."""

    def __init__(self, database: Database, store: VectorStore) -> None:
        self._database, self._store = database, store
        self._holders, self._names = Keeper[set[str]](1024), Keeper[frozenset[str]](64)

    def check_path(self, settings: CollectionSettings, path: Path, request_field: str) -> None:
        self._check(settings, spell(path), [path], request_field)

    def check_name(self, settings: CollectionSettings, name: str, request_field: str) -> None:
        """Its dots may be its own, or lead into an object."""
        self._check(settings, name, [(name,), tuple(name.split("."))], request_field)

    def _check(self, settings: CollectionSettings, name: str, paths: Sequence[Path], request_field: str) -> None:
        having = Or(tuple(map(Exists, paths)))
        with self._database.read() as db:
            if self._holders.get(
                db,
                settings,
                having,
                make=lambda: {head.item for head in self._store.heads(settings.id, having, 1)},
                mend=lambda holder, changes: holder - changes.items or None,
            ):
                return
            known = self._names.get(
                db, settings, (), lambda: frozenset(self._store.field_names(settings.id, _MOST_NAMES))
            )
        # A list that was cut short cannot show that a name is missing.
        if not {name, spell((name,))} & known and 0 < len(known) < _MOST_NAMES:
            raise InvalidArgumentError(request_field, f"no item has the field {name}; {_way_out(name, known)}")


def _way_out(name: str, known: frozenset[str]) -> str:
    by_folded = {each.casefold(): each for each in sorted(known | {"id"})}
    if name == "id":
        return "an item's id is not a field, and can only be filtered on"
    close = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    return f"did you mean {by_folded[close[0]]}?" if close else "a search with --json shows the items' fields"
