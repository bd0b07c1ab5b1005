"""Brings Qdrant up to the ledger for one batch, under the items' row locks."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from google.protobuf.struct_pb2 import Struct
from sqlalchemy import Connection

from crosslens.fields import from_struct
from crosslens.internal.v1.records_pb2 import Batch, BatchItem, CollectionSettings
from crosslens.pieces import NO_PIECE
from crosslens.priority import give_way
from crosslens.records import fields_of, media_of
from crosslens.tensors import unpack_all
from crosslens.v1.jobs_pb2 import Failure
from crosslens_index.ledger import changes, collections, contents, items, labels, records, vocabulary
from crosslens_index.ledger.collections import AnyRow
from crosslens_index.ledger.items import ItemRow
from crosslens_index.ledger.work import batches, jobs
from crosslens_index.ledger.work.batches import Entry
from crosslens_index.ledger.writes import Writes
from crosslens_index.spaces import make_room
from crosslens_index.stores.contract import Point, VectorStore


def apply(db: Connection, store: VectorStore, batch: Batch) -> None:
    """The batch brings only vectors. Fields and deletions come from the ledger, so a late batch undoes nothing."""
    claimed = batches.lock(db, batch.id)
    if claimed is None:
        return
    entries = batches.entries_of(claimed)
    rows = items.load(db, claimed.collection_id, (entry.id for entry in entries), lock=True)
    settings = collections.settings_by_id(db, claimed.collection_id)
    # A tagger that came since may have been over the stored items already, so the batch goes round again.
    tagged = _versions(batch.settings) == _versions(settings)
    fresh = {
        item.record.id: item
        for item in batch.items
        if tagged and item.record.id in rows and item.revision >= rows[item.record.id].content_revision
    }
    due = [row for row in rows.values() if row.pending and (row.id in fresh or not row.needs_vectors)]
    told = {row.id: row.errors for row in rows.values()}
    if due:
        searchable = sum(row.searchable for row in due)
        learnt = _write(store, settings, due, fresh)
        plain = {row.id for row in due if row.searchable and not (row.errors or row.id in learnt)}
        items.mark_searchable(db, claimed.collection_id, list(plain))
        items.save(db, claimed.collection_id, [row for row in due if row.id not in plain])
        relabelled = labels.reassigned(db, claimed.collection_id, [row for row in due if row.id in learnt])
        contents.update(db, claimed.collection_id, due)
        labels.remember(db, claimed.collection_id, [row for row in due if row.id not in relabelled])
        _relabel(db, claimed, relabelled)
        vocabulary.add(db, claimed.collection_id, batch.vocabulary)
        collections.count_searchable(db, claimed.collection_id, sum(row.searchable for row in due) - searchable)
        changes.record(db, claimed.collection_id, [row.id for row in due], batch.vocabulary)
    batches.finish(db, batch.id, left=[entry for entry in entries if rows[entry.id].pending])
    batches.grow_next(db, claimed, time.time() - batch.claim_time)
    if claimed.job_id:
        finished = [(entry, rows[entry.id]) for entry in entries if not rows[entry.id].pending]
        _count(db, claimed.job_id, finished if claimed.counted else [], told)


def _versions(settings: CollectionSettings) -> set[int]:
    return {each.version for each in settings.taggers.values()}


def _relabel(db: Connection, claimed: AnyRow, patches: Mapping[str, Struct]) -> None:
    if patches:
        writes = Writes(db, claimed.collection_id, claimed.job_id)
        writes.relabel(patches)
        work = writes.save()
        if claimed.job_id:
            jobs.tally(db, claimed.job_id, {"total": work}, ())


def _write(
    store: VectorStore, settings: CollectionSettings, rows: Sequence[ItemRow], fresh: Mapping[str, BatchItem]
) -> set[str]:
    """Returns the ids of the items whose records have gained what the services found out."""
    learnt: set[str] = set()
    replaced: list[str] = []
    points: list[Point] = []
    make_room(store, settings, [])
    for row in rows:
        give_way()
        if row.record is None:
            replaced.append(row.id)
            row.searchable, row.errors = False, []
        elif not row.needs_vectors:
            store.set_fields(settings.id, row.id, from_struct(fields_of(row.record)))
        elif row.searchable and fresh[row.id].faulted:  # Its old vectors are better than none.
            store.set_fields(settings.id, row.id, from_struct(fields_of(row.record)))
            row.errors = list(fresh[row.id].errors)
        else:
            item = fresh[row.id]
            if media_of(row.record) or row.record.inferred or item.record.inferred:
                records.learn(row.record, item.record)
                learnt.add(row.id)
            replaced.append(row.id)
            points += _points(item, row)
            row.searchable = bool(item.parts)
            row.errors = list(item.errors) or ([] if item.parts else ["it has no text and no picture to be found by"])
        row.indexed_revision = row.revision
    if replaced:
        store.replace(settings.id, replaced, make_room(store, settings, points))
    give_way()
    store.flush(settings.id)
    return learnt


def _points(item: BatchItem, row: ItemRow) -> Iterator[Point]:
    assert row.record is not None
    fields = from_struct(fields_of(row.record))
    for number, part in enumerate(item.parts):
        yield Point(
            row.id, number, part.piece if part.HasField("piece") else NO_PIECE, unpack_all(part.vectors), fields
        )


def _count(
    db: Connection, job_id: int, finished: Sequence[tuple[Entry, ItemRow]], told: Mapping[str, list[str]]
) -> None:
    """An item that is only refreshed does not repeat the errors that it had."""
    counts = Counter({"finished": len(finished)})
    failures: list[Failure] = []
    for entry, row in finished:
        errors = [error for error in row.errors if entry.outcome != "refreshed" or error not in told[row.id]]
        failures += [Failure(source=entry.origin, reason=error) for error in errors]
        if entry.outcome == "retried":
            counts["unchanged" if row.errors else "updated"] += 1
        elif entry.outcome == "removed" or (row.searchable and entry.outcome != "refreshed"):
            counts[entry.outcome] += 1
    jobs.tally(db, job_id, counts, failures)
