"""Batches of accepted writes, and the leases under which they are worked on."""

import time
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple, cast

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from crosslens.internal.v1.records_pb2 import Batch
from crosslens.v1.jobs_pb2 import Job
from crosslens_index.ledger import collections, items
from crosslens_index.ledger.collections import AnyRow
from crosslens_index.ledger.tables import batches, jobs

_SENDER_LANES = 64
type Kind = Literal["recordings", "media", "texts", "light", "fields"]
"""What an entry needs: the model for its recording, its other files or its texts; no model; or only its fields set."""
# Each batch costs a flush of the vector store, which outweighs all else where no model runs.
_SIZES: dict[Kind, int] = {"recordings": 2, "media": 32, "texts": 128, "light": 2000, "fields": 256}
_GROWN_SIZES = _SIZES | {"media": 256, "texts": 1024, "fields": 2000}
_QUICK_SECONDS = 1.5
type Outcome = Literal["added", "updated", "retried", "removed", "refreshed"]


_NEXT_LANE = select(func.min(batches.c.lane)).where(batches.c.lane > bindparam("lane"))
_NEXT_BATCH = (
    select(batches.c.id, batches.c.job_id, batches.c.lease)
    .where(batches.c.lane == bindparam("lane"), batches.c.id > bindparam("after"))
    .order_by(batches.c.id)
    .limit(1)
)


class Entry(NamedTuple):
    id: str
    origin: str
    outcome: Outcome
    """How the job counts the item if all goes well."""


def create(
    db: Connection, collection_id: str, job_id: int | None, work: Sequence[tuple[Entry, Kind]], sender: str = ""
) -> None:
    """Each kind has a lane of its own, so quick work overtakes slow."""
    rows = []
    for kind, size in _SIZES.items():
        entries = [entry for entry, needs in work if needs == kind]
        owner = {"collection_id": collection_id, "job_id": job_id, "lane": _lane(job_id or collection_id, sender, kind)}
        pieces = (entries[start : start + size] for start in range(0, len(entries), size))
        rows += [owner | {"entries": piece, "size": len(piece)} for piece in pieces]
    if rows:
        db.execute(insert(batches), rows)


def claim(db: Connection, lease_seconds: float, in_flight: int) -> Iterator[Batch]:
    """Lease each lane's oldest batches, if they were never leased or their lease has lapsed."""
    now, lane = time.time(), ""
    cancelled = set(db.scalars(select(jobs.c.id).where(jobs.c.state == Job.STATE_CANCELLED)))
    while lane := db.scalar(_NEXT_LANE, {"lane": lane}):
        for batch_id, job_id, lease in islice(_oldest_first(db, lane), in_flight):
            if lease < now and job_id not in cancelled:
                free = select(batches.c.id).where(batches.c.id == batch_id, batches.c.lease < now)
                taken = update(batches).where(batches.c.id.in_(free.with_for_update(skip_locked=True)))
                if row := db.execute(taken.values(lease=now + lease_seconds).returning(batches)).first():
                    yield _assemble(db, row if lease else _filled_up(db, row, _SIZES[_kind_of(row)]))


def lock(db: Connection, batch_id: int) -> AnyRow | None:
    return db.execute(select(batches).where(batches.c.id == batch_id).with_for_update()).first()


def entries_of(row: AnyRow) -> list[Entry]:
    return [Entry(*entry) for entry in row.entries]


def renew(db: Connection, batch_id: int, until: float) -> None:
    db.execute(update(batches).where(batches.c.id == batch_id, batches.c.lease > 0).values(lease=until))


def any_under_way(db: Connection, collection_id: str) -> bool:
    cancelled = select(jobs).where(jobs.c.id == batches.c.job_id, jobs.c.state == Job.STATE_CANCELLED).exists()
    under_way = select(batches.c.id).where(batches.c.collection_id == collection_id, ~cancelled | (batches.c.lease > 0))
    return db.scalar(under_way.limit(1)) is not None


def queued_ids(db: Connection, collection_id: str) -> set[str]:
    rows = db.execute(select(batches.c.entries).where(batches.c.collection_id == collection_id))
    return {entry.id for row in rows for entry in entries_of(row)}


def waiting(db: Connection, collection_id: str, sender: str) -> int:
    """How many of a sender's writes through the API are still to be worked on."""
    lanes = batches.c.lane.in_([_lane(collection_id, sender, kind) for kind in _SIZES])
    return db.scalar(select(func.sum(batches.c.size)).where(lanes)) or 0


def void_leases(db: Connection) -> None:
    db.execute(update(batches).where(batches.c.lease > 0).values(lease=0))


def finish(db: Connection, batch_id: int, left: Sequence[Entry]) -> None:
    """End a batch, or offer it again with the entries that are left."""
    this = batches.c.id == batch_id
    again = update(batches).where(this).values(entries=left, size=len(left), lease=0)
    db.execute(again if left else delete(batches).where(this))


def grow_next(db: Connection, finished: AnyRow, seconds: float) -> None:
    """After a full batch that was quick, as when its features are cached, the lane's next is twice as large."""
    kind = _kind_of(finished)
    if seconds < _QUICK_SECONDS and finished.size >= _SIZES[kind] < _GROWN_SIZES[kind]:
        waiting = select(batches).where(batches.c.lane == finished.lane, batches.c.lease == 0).order_by(batches.c.id)
        if row := db.execute(waiting.limit(1).with_for_update(skip_locked=True)).first():
            _filled_up(db, row, min(2 * finished.size, _GROWN_SIZES[kind]))


def _kind_of(row: AnyRow) -> Kind:
    return cast("Kind", row.lane.rpartition("/")[2])


def _lane(owner: int | str, sender: str, kind: str) -> str:
    """Senders share a bounded number of lanes, so that what may wait is bounded too."""
    return f"{owner}/{zlib.crc32(sender.encode()) % _SENDER_LANES if sender else ''}/{kind}"


def _oldest_first(db: Connection, lane: str) -> Iterator[AnyRow]:
    """One at a time, since each may take in those behind it."""
    after = 0
    while row := db.execute(_NEXT_BATCH, {"lane": lane, "after": after}).first():
        yield row
        after = row.id


def _filled_up(db: Connection, row: AnyRow, size: int) -> AnyRow:
    """A batch takes in the ones that wait behind it, as far as it has room, so that small writes share a flush."""
    room, taken = max(size - row.size, 0), []
    behind = batches.c.lane == row.lane, batches.c.id > row.id, batches.c.lease == 0, batches.c.counted == row.counted
    waiting = select(batches.c.id, batches.c.size).where(*behind).order_by(batches.c.id).limit(room)
    for batch_id, size in db.execute(waiting.with_for_update(skip_locked=True)).all() if room else ():
        if (room := room - size) < 0:
            break
        taken.append(batch_id)
    if not taken:
        return row
    gone = db.scalars(delete(batches).where(batches.c.id.in_(taken)).returning(batches.c.entries))
    entries = [*row.entries, *(entry for listed in gone for entry in listed)]
    grown = update(batches).where(batches.c.id == row.id).values(entries=entries, size=len(entries))
    return db.execute(grown.returning(batches)).one()


def _assemble(db: Connection, row: AnyRow) -> Batch:
    ids = dict.fromkeys(entry.id for entry in entries_of(row))
    rows = items.load(db, row.collection_id, ids)
    settings = collections.settings_by_id(db, row.collection_id)
    batch = Batch(id=row.id, lane=row.lane, settings=settings, claim_time=time.time())
    for item in (rows[item_id] for item_id in ids if rows[item_id].needs_vectors):
        batch.items.add(record=item.record, revision=item.revision)
    return batch
