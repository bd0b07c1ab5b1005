"""Accepts puts, patches and deletes. Each gives its item a new revision."""

import time
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from crosslens.errors import NotFoundError
from crosslens.fields import check_fields
from crosslens.internal.v1.records_pb2 import Record
from crosslens.v1.items_pb2 import Patch
from crosslens_index.ledger import batches, items, records
from crosslens_index.ledger.batches import Entry, Outcome
from crosslens_index.ledger.items import ItemRow


class Writes:
    """The writes of one transaction to one collection."""

    def __init__(self, db: Connection, collection_id: str, job_id: int | None = None) -> None:
        self._db, self._collection_id, self._job_id = db, collection_id, job_id
        self._changed: dict[str, ItemRow] = {}
        self._entries: dict[str, Entry] = {}
        self.released: set[str] = set()
        """The blobs that no item needs once the transaction is committed."""

    def put(self, given: Sequence[Record], origins: Sequence[str] = ()) -> None:
        rows = items.load(self._db, self._collection_id, (record.id for record in given), lock=True)
        for record, origin in zip(given, origins or [""] * len(given), strict=True):
            row = rows.setdefault(record.id, ItemRow(record.id))
            old, new = row.record, records.succeed(row.record or Record(), record)
            self.released |= records.blob_keys(record) - records.blob_keys(new)
            outcome: Outcome = "updated" if old is not None and row.searchable else "added"
            if old is None or old.fields != new.fields or old.pictures != new.pictures:
                self._revise(row, new, Entry(row.id, origin, outcome), retry=bool(row.errors))
            elif row.pending:
                # Whoever sent this must be able to wait for it, though another batch may get there first.
                self._keep(row, new, Entry(row.id, origin, outcome))
            elif row.errors:
                self._revise(row, new, Entry(row.id, origin, "retried" if row.searchable else "added"), retry=True)
            elif old != new:
                self._keep(row, new)

    def patch(self, patches: Sequence[Patch]) -> None:
        rows = self._existing([patch.id for patch in patches])
        for patch in patches:
            row = rows[patch.id]
            assert row.record is not None
            new = records.patch(row.record, patch.fields)
            check_fields(new.fields, "fields")
            if new.fields != row.record.fields:
                self._revise(row, new, Entry(row.id, "", "updated"))

    def delete(self, ids: Sequence[str]) -> None:
        for row in self._existing(ids).values():
            self._revise(row, None, Entry(row.id, "", "removed"))

    def refresh(self, rows: Iterable[ItemRow]) -> None:
        """Have the items' vectors made again."""
        for row in rows:
            self._revise(row, row.record, Entry(row.id, row.id, "refreshed"), retry=True)

    def save(self) -> int:
        """Store the rows, and batches for those that need work. Returns how many do."""
        items.save(self._db, self._collection_id, list(self._changed.values()))
        work = [(entry, self._changed[entry.id].needs_vectors) for entry in self._entries.values()]
        batches.create(self._db, self._collection_id, self._job_id, work)
        return len(work)

    def _existing(self, ids: Sequence[str]) -> dict[str, ItemRow]:
        rows = items.load(self._db, self._collection_id, ids, lock=True)
        for item_id in ids:
            if item_id not in rows or rows[item_id].record is None:
                raise NotFoundError(f'there is no item "{item_id}"')
        return rows

    def _revise(self, row: ItemRow, new: Record | None, entry: Entry, *, retry: bool = False) -> None:
        row.revision += 1
        row.update_time = time.time()
        if retry or row.record is None or new is None or not records.same_vectors(row.record, new):
            row.content_revision = row.revision
        self._keep(row, new, entry)

    def _keep(self, row: ItemRow, new: Record | None, entry: Entry | None = None) -> None:
        self.released |= records.blob_keys(row.record) - records.blob_keys(new)
        row.record = new
        self._changed[row.id] = row
        if entry:
            self._entries[row.id] = entry
