"""Takes writes and jobs into the ledger, unless there is no room for them or they have come before."""

from collections.abc import Callable, Set

from sqlalchemy import Connection

from crosslens import limits, names
from crosslens.errors import ResourceExhaustedError
from crosslens.internal.v1.ledger_pb2 import IngestOrder
from crosslens.v1.jobs_pb2 import Job
from crosslens_index import versions
from crosslens_index.ledger import collections, receipts
from crosslens_index.ledger.work import batches, jobs, readings
from crosslens_index.ledger.writes import Writes
from crosslens_index.state import State


def accept(
    state: State,
    collection_id: str,
    change: Callable[[Writes], None],
    lengths: Set[tuple[str, int]] = frozenset(),
    sender: str = "",
    receipt: tuple[str, str] | None = None,
) -> bool:
    """Whether the writes are new. `lengths` are the names and lengths of the user's vectors that they bring.

    `receipt` is their idempotency key and their hash. A sender has checked its own backlog.
    """

    def work(db: Connection) -> Writes | None:
        settings = collections.settings_by_id(db, collection_id)
        if receipt and not receipts.issue(db, collection_id, *receipt):
            return None
        if versions.declare_given(settings, sorted(lengths)):
            collections.save_settings(db, settings)
        if not sender:
            check_backlog(db, collection_id, sender)
        change(writes := Writes(db, collection_id))
        writes.save(sender)
        return writes

    state.check_room()
    if lengths and not _are_declared(state, collection_id, lengths):
        with state.database.write() as db:
            writes = work(db)
    else:
        writes = state.database.write_rows(work)
    if writes:
        state.announce(writes.released)
    return writes is not None


def start_job(state: State, order: IngestOrder) -> Job:
    state.check_room()
    with state.database.write() as db:
        job_id = readings.start(db, names.parse_collection(order.request.collection, "collection"), order)
        job = jobs.describe(jobs.get(db, job_id))
    state.announce()
    return job


def check_backlog(db: Connection, collection_id: str, sender: str) -> None:
    most = limits.SENDER_BACKLOG if sender else limits.PENDING_WRITES
    if batches.waiting(db, collection_id, sender) >= most:
        raise ResourceExhaustedError(f"{most:,} writes to this collection are waiting already; send this one later", 1)


def _are_declared(state: State, collection_id: str, lengths: Set[tuple[str, int]]) -> bool:
    with state.database.read() as db:
        return lengths <= set(collections.settings_by_id(db, collection_id).given_lengths.items())
