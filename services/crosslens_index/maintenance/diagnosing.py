"""Looks at the ledger, the vectors, the blobs and the disk, without the reading of everything that `check` does."""

import shutil
import uuid
from functools import partial

from crosslens.errors import FailedPreconditionError
from crosslens.internal.v1.maintenance_pb2 import Diagnosis
from crosslens.telemetry.findings import finding
from crosslens_index.ledger import collections, items
from crosslens_index.ledger.database import FORMAT_VERSION
from crosslens_index.ledger.work import jobs
from crosslens_index.state import State


def diagnose(state: State) -> Diagnosis:
    looks = {"ledger": _ledger, "vectors": _vectors, "blobs": _blobs, "disk": _disk}
    return Diagnosis(findings=[finding(subject, partial(look, state)) for subject, look in looks.items()])


def _ledger(state: State) -> str:
    with state.database.read() as db:
        counts = [collections.counts(db, each) for each in collections.ids(db)]
        failing = [collections.name_of(db, c) for c in collections.ids(db) if items.page(db, c, "", 1, faulty=True)]
        seen = (
            f"{db.dialect.name}, format {FORMAT_VERSION}: {sum(found for found, _ in counts):,} items, "
            f"{sum(pending for _, pending in counts):,} pending writes, {len(jobs.running(db)):,} unfinished jobs"
        )
    seen += "".join(f"; see crosslens items list --failed -c {name}" for name in sorted(failing)[:3])
    return seen + (f", and {len(failing) - 3:,} more with failed items" if len(failing) > 3 else "")


def _vectors(state: State) -> str:
    state.store.spaces("doctor")
    with state.database.read() as db:
        for each in collections.ids(db):
            if collections.counts(db, each)[0] and not state.store.spaces(each):
                name = collections.name_of(db, each)
                raise FailedPreconditionError(f'those of "{name}" are missing; crosslens check makes them again')
    return "a Qdrant server" if state.context.settings.qdrant_url else "Qdrant Edge"


def _blobs(state: State) -> str:
    blobs, key = state.context.blobs, f"doctor-{uuid.uuid4().hex}"
    blobs.write(key, b"doctor")
    blobs.delete(key)
    return f"{state.context.settings.blobs_url} can be written to"


def _disk(state: State) -> str:
    state.check_room()
    return f"{shutil.disk_usage(home := state.context.settings.home).free / 1e9:,.1f} GB free for {home}"
