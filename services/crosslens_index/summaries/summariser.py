"""Answers a request for a summary from what is kept, reading the rest from Qdrant and the ledger."""

from functools import partial

from crosslens import limits
from crosslens.filters.tree import Filter
from crosslens.internal.v1.points_pb2 import SummariseRequest, Summary
from crosslens_index.ledger.database import Database
from crosslens_index.ledger.keeping import Keeper
from crosslens_index.stores.contract import VectorStore
from crosslens_index.summaries.reading import read_fields
from crosslens_index.summaries.selections import Selections
from crosslens_index.summaries.table import Table
from crosslens_index.summaries.variants import Narrowing

_BYTES_KEPT = 512 * limits.MEGABYTE


class Summariser:
    def __init__(self, database: Database, store: VectorStore) -> None:
        self._database, self._selections = database, Selections(store)
        self._tables = Keeper[Table](_BYTES_KEPT, weigh=Table.bytes)

    def __call__(self, request: SummariseRequest, filter: Filter) -> Summary:
        settings, left_out = request.settings, set(request.left_out)
        with self._database.read() as db:
            selected = self._selections.passing(db, settings, filter) if request.every_selected else None
            wanted = list(dict.fromkeys(request.ids)) if selected is None else selected
            wanted = [item for item in wanted if item not in left_out] if left_out else wanted
            if not (request.facets or request.sort_field):
                return Summary(total=len(wanted))
            table = self._tables.get(
                db, settings, (), Table, lambda kept, changes: kept if kept.forget(changes.items) else None
            )
            summary = table.summarise(wanted, request, Narrowing(filter), partial(read_fields, db, settings.id))
        self._tables.weigh_again(settings, ())
        return summary
