"""The index's Celery task."""

from functools import partial

from crosslens.internal.v1.ledger_pb2 import RenewRequest
from crosslens.wiring.leases import holding
from crosslens.wiring.pipeline import patiently
from crosslens.wiring.storage.blobs import CONTENT_KINDS, content_key
from crosslens_index import applying
from crosslens_index.ledger import contents
from crosslens_index.ledger.work import batches
from crosslens_index.state import State


def apply(state: State, key: str) -> None:
    with patiently(f"batch {key}"):
        if (batch := state.context.shelf.take(key)) is None:
            return
        state.check_room(share=0.5)
        with holding(state.context.peers.ledger, RenewRequest(batch=batch.id), state.context.settings.lease_seconds):
            state.database.write_rows(partial(applying.apply, store=state.store, batch=batch))
        state.announce()
        _delete_orphans(state, batch.settings.id)


def _delete_orphans(state: State, collection_id: str) -> None:
    with state.database.read() as db:
        if not contents.any_dropped(db, collection_id) or batches.any_under_way(db, collection_id):
            return
    with state.database.write() as db:
        for digest in () if batches.any_under_way(db, collection_id) else contents.take_orphans(db, collection_id):
            for kind in CONTENT_KINDS:
                state.context.blobs.delete(content_key(collection_id, kind, digest))
