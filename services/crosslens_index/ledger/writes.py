"""Accepts puts, patches and deletes. Each gives its item a new revision."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import xxhash
from google.protobuf.struct_pb2 import Struct
from sqlalchemy import Connection

from crosslens.errors import NotFoundError
from crosslens.fields import check_fields
from crosslens.internal.v1.ledger_pb2 import Move, Removal
from crosslens.internal.v1.records_pb2 import Inference, Record
from crosslens.priority import give_way
from crosslens.records import fields_of, media_of, texts_in
from crosslens.signals.stored import item_extractions
from crosslens.v1.items_pb2 import Patch
from crosslens_index.ledger import collections, concept_labels, items, labels, records
from crosslens_index.ledger.items import ItemRow
from crosslens_index.ledger.work import batches
from crosslens_index.ledger.work.batches import Entry, Kind, Outcome


class Writes:
    """The writes of one transaction to one collection."""

    def __init__(self, db: Connection, collection_id: str, job_id: int | None = None) -> None:
        self._db, self._collection_id, self._job_id = db, collection_id, job_id
        self._changed: dict[str, ItemRow] = {}
        self._entries: dict[str, Entry] = {}
        self.released: set[str] = set()
        """The blobs that no item needs once the transaction is committed."""
        self.added: list[str] = []
        self.unchanged = 0
        self.replaced: Counter[str] = Counter()
        """How many rows of each other catalogue were replaced by rows with their ids."""

    def lock(self, ids: Iterable[str]) -> None:
        """Before writes of several kinds. Rows that are locked in one order cannot deadlock."""
        self._load(ids)

    def put(self, given: Sequence[Record], origins: Sequence[str] = (), *, retry: bool = True) -> None:
        """`retry` says whether to work again on an unchanged item that had errors."""
        rows = self._load(record.id for record in given)
        for record, origin in zip(given, origins or [""] * len(given), strict=True):
            give_way()
            row = rows.setdefault(record.id, ItemRow(record.id))
            record.fields.SetInParent()
            if record.source:  # Most of a source that is read again ends here.
                record.ClearField("fingerprint")
                record.fingerprint = xxhash.xxh3_128_digest(record.SerializeToString(deterministic=True))
                if row.record and row.record.fingerprint == record.fingerprint and not (row.pending or row.errors):
                    self.unchanged += 1
                    continue
            old, new = row.record, records.succeed(row.record, record) if row.record else record
            if old:
                self.released |= records.blob_keys(record) - records.blob_keys(new)
            outcome: Outcome = "updated" if old is not None and row.searchable else "added"
            if old is None or not records.same_item(old, new):
                if old and old.source and record.source not in ("", old.source) and not old.HasField("file"):
                    self.replaced[old.source] += 1
                self._revise(row, new, Entry(row.id, origin, outcome), retry=bool(row.errors))
            elif row.pending:
                # Whoever sent this must be able to wait for it, though another batch may get there first.
                self._keep(row, new, Entry(row.id, origin, outcome))
            elif row.errors and retry:
                self._revise(row, new, Entry(row.id, origin, "retried" if row.searchable else "added"), retry=True)
            else:
                self.unchanged += 1
                if old != new:
                    self._keep(row, new)
                continue
            if outcome == "added":
                self.added.append(row.id)

    def move(self, moves: Sequence[Move]) -> None:
        rows = self._load(item_id for move in moves for item_id in (move.old_id, move.new_id))
        for move in moves:
            old, new = rows.get(move.old_id), rows.get(move.new_id)
            if old and old.record and new and new.record and old is not new:
                heir = records.inherit(old.record, new.record)
                if records.same_item(new.record, heir):
                    self._keep(new, heir)
                else:
                    self._revise(new, heir, self._entries.get(new.id) or Entry(new.id, new.id, "refreshed"))
                self._revise(old, None, Entry(old.id, "", "removed"))
                concept_labels.move(self._db, self._collection_id, old.id, new.id)

    def prune(self, removals: Sequence[Removal]) -> None:
        rows = self._load(removal.id for removal in removals)
        for removal in removals:
            if (row := rows.get(removal.id)) and row.record and row.record.source == removal.source:
                self._revise(row, None, Entry(row.id, "", "removed"))

    def patch(self, patches: Sequence[Patch]) -> None:
        rows = self._existing([patch.id for patch in patches])
        for patch in patches:
            row = rows[patch.id]
            assert row.record is not None
            new = records.patch(row.record, patch)
            check_fields(fields_of(new), "fields")
            if new != row.record:
                self._revise(row, new, Entry(row.id, "", "updated"))

    def delete(self, ids: Sequence[str], *, missing_ok: bool = False) -> None:
        rows = [row for row in (self._load(ids) if missing_ok else self._existing(ids)).values() if row.record]
        labels.forget(self._db, self._collection_id, rows)
        for row in rows:
            self._revise(row, None, Entry(row.id, "", "removed"))

    def relabel(self, patches: Mapping[str, Struct]) -> None:
        for row in self._load(patches).values():
            if row.record and row.record.patches != patches[row.id]:
                labels.forget(self._db, self._collection_id, [row])
                new = Record.FromString(row.record.SerializeToString())
                new.patches.CopyFrom(patches[row.id])
                self._revise(row, new, Entry(row.id, row.id, "refreshed"))

    def infer(self, key: str, inferences: Mapping[str, Inference]) -> None:
        for row in self._load(inferences).values():
            if row.record and (row.searchable or not inferences[row.id].confidence):
                self._revise(
                    row, records.infer(row.record, key, inferences[row.id]), Entry(row.id, row.id, "refreshed")
                )

    def refresh(self, rows: Iterable[ItemRow]) -> None:
        """Have the items' vectors made again."""
        for row in rows:
            self._revise(row, row.record, Entry(row.id, row.id, "refreshed"), retry=True)

    def retry(self, rows: Iterable[ItemRow]) -> None:
        for row in rows:
            self._revise(row, row.record, Entry(row.id, row.id, "retried" if row.searchable else "added"), retry=True)

    def save(self, sender: str = "") -> int:
        """Store the rows, and batches for those that need work. Returns how many do."""
        items.save(self._db, self._collection_id, list(self._changed.values()))
        settings = collections.settings_by_id(self._db, self._collection_id)
        embeds = any(each.of_model for each in item_extractions(settings, "text"))
        work = [(entry, _kind(self._changed[entry.id], embeds)) for entry in self._entries.values()]
        batches.create(self._db, self._collection_id, self._job_id, work, sender)
        return len(work)

    def _load(self, ids: Iterable[str]) -> dict[str, ItemRow]:
        wanted = set(ids)
        changed = {item_id: self._changed[item_id] for item_id in wanted & self._changed.keys()}
        return items.load(self._db, self._collection_id, wanted - changed.keys(), lock=True) | changed

    def _existing(self, ids: Sequence[str]) -> dict[str, ItemRow]:
        rows = self._load(ids)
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
        if row.record:
            self.released |= records.blob_keys(row.record) - records.blob_keys(new)
        row.record = new
        self._changed[row.id] = row
        if entry:
            self._entries[row.id] = entry


def _kind(row: ItemRow, embeds_texts: bool) -> Kind:
    if not (row.record and row.needs_vectors):
        return "fields"
    if media_of(row.record):
        return "recordings" if row.record.HasField("recording") else "media"
    return "texts" if embeds_texts and texts_in(row.record) else "light"
