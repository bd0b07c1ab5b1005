"""Compares the vectors and blobs with the ledger, which is the truth, and mends them."""

import logging
import time
from collections import defaultdict
from contextlib import suppress

from sqlalchemy import Connection

from crosslens.internal.v1.maintenance_pb2 import CheckResponse
from crosslens.wiring.storage.blobs import collection_prefix, comparisons_key, crawls_prefix
from crosslens.wiring.storage.disposal import DELETED, DISPOSABLE, disposable_key
from crosslens.wiring.storage.feature_cache import FeatureCache
from crosslens.wiring.storage.shelves import BATCHES
from crosslens_index.ledger import changes, collections, items, records
from crosslens_index.ledger.collections import AnyRow
from crosslens_index.ledger.work import batches, refreshing
from crosslens_index.maintenance.holdings import (
    derived_keys,
    dispose,
    encoder_keys,
    feature_digests,
    is_damaged,
)
from crosslens_index.state import State

logger = logging.getLogger(__name__)

_PAGE = 1024
# An upload is on disk a little before the ledger has its item.
_YOUNG_SECONDS = 3600


def check(state: State) -> CheckResponse:
    report = CheckResponse()
    if faults := state.database.faults():
        report.unrepaired.append(f"the ledger is damaged ({faults[0]}); restore a backup into a new home")
        return report
    after, begun, needed = "", time.time(), set[str]()
    while True:
        with state.database.write() as db:
            if not (page := collections.page(db, after, 1)):
                owners_known = _check_strays(state, db, report)
                # An item's hashes are not known until it has been worked on.
                settled = not any(collections.counts(db, each)[1] for each in collections.ids(db))
                break
            after = page[0].name
            _check_collection(state, db, page[0], report, needed)
    state.announce()
    if owners_known and settled:
        FeatureCache(state.context.blobs).keep_only(needed, begun)
    return report


def _check_collection(
    state: State, db: Connection, collection: AnyRow, report: CheckResponse, needed: set[str]
) -> None:
    """It adds to `needed` the hashes of the cached features that the items use."""
    blobs, label = state.context.blobs, f'collection "{collection.name}"'
    indexed, queued = _indexed(state, collection, report), batches.queued_ids(db, collection.id)
    crawls = crawls_prefix(collection.id)
    present = {key for key in blobs.keys_under(collection_prefix(collection.id)) if not key.startswith(crawls)}
    for key in [key for key in present if is_damaged(key, blobs)]:
        blobs.delete(key)
        present.remove(key)
    settings = collections.settings_of(collection)
    learnt = encoder_keys(settings)
    for name in {name for key, name in learnt.items() if key not in present} - {
        *settings.coming,
        *settings.due_taggers,
    }:
        report.unrepaired.append(f'{label}: "{name}" has lost what it learnt; train, save or make it again')
    unused, lacking = present - {*learnt, comparisons_key(collection.id)}, defaultdict(list)
    for rows in items.pages(db, collection.id, _PAGE):
        report.items += len(rows)
        for row in rows:
            assert row.record is not None
            derived, uploads = set(derived_keys(collection.id, row.record)), records.blob_keys(row.record)
            unused -= derived | uploads
            needed |= feature_digests(blobs, collection.id, row)
            if uploads - present:
                report.unrepaired.append(f'{label}: item "{row.id}" has lost an uploaded picture; put it again')
            if row.pending and row.id not in queued:
                lacking["were left unfinished"].append(row.id)
            elif row.searchable and not row.needs_vectors and row.id not in indexed:
                lacking["had lost their vectors"].append(row.id)
            elif not row.needs_vectors and derived - present:
                lacking["had lost a thumbnail, their passages or a fetched picture"].append(row.id)
            if row.searchable or row.pending:
                indexed.discard(row.id)
    if ghosts := indexed - queued:
        state.store.replace(collection.id, ghosts, [])
        state.store.flush(collection.id)
        changes.record(db, collection.id, ghosts)
        report.repaired.append(f"{label}: {len(ghosts):,} deleted items still had vectors")
    if lacking:
        report.repaired.extend(f"{label}: {len(ids):,} items {what}" for what, ids in lacking.items())
        report.jobs.append(refreshing.start(db, collection, [each for ids in lacking.values() for each in ids]))
    elif not queued:
        for key in unused:
            if "/originals/" not in key or blobs.age(key) > _YOUNG_SECONDS:
                blobs.delete(key)


def _indexed(state: State, collection: AnyRow, report: CheckResponse) -> set[str]:
    try:
        return set(state.store.items(collection.id))
    except BaseException as error:  # A panic in Qdrant Edge is no Exception.
        if state.context.settings.qdrant_url:  # A server that does not answer has not lost anything.
            raise
        logger.info("the vectors of %s cannot be read: %s", collection.name, error)
        state.store.drop(collection.id)
        report.repaired.append(f'collection "{collection.name}": its vectors were damaged')
        return set()


def _check_strays(state: State, db: Connection, report: CheckResponse) -> bool:
    """Whether the ledger knows every collection that has blobs."""
    blobs, known, all_known = state.context.blobs, collections.ids(db), True
    stored, marked = (
        {key.rpartition("/")[2] for key in keys}
        for keys in (blobs.folders_under("collections"), blobs.keys_under(DISPOSABLE))
    )
    for collection_id in (stored | marked) - known:
        remains = blobs.keys_under(collection_prefix(collection_id)) or state.store.spaces(collection_id)
        if remains and collection_id in marked:
            blobs.write(disposable_key(collection_id), DELETED)  # It stops a restore that another replica is running.
            dispose(state, collection_id)
            report.repaired.append("the remains of a deleted or half-restored collection were removed")
        elif remains:
            all_known = False
            report.unrepaired.append(
                f"blobs/{collection_prefix(collection_id)} belongs to no collection. If the ledger was replaced or "
                "lost, put it back; otherwise delete that folder"
            )
    for key in (*blobs.keys_under(BATCHES), *blobs.keys_under(DISPOSABLE)):  # No worker needs them by now.
        with suppress(FileNotFoundError):
            if blobs.age(key) > _YOUNG_SECONDS:
                blobs.delete(key)
    return all_known
