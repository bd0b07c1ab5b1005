"""Jobs: their state, counts and failures."""

import time
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, delete, exists, insert, select, update

from crosslens import names
from crosslens.errors import NotFoundError
from crosslens.internal.v1.ledger_pb2 import IngestOrder
from crosslens.v1.jobs_pb2 import Counts, Failure, Job, Progress
from crosslens_index.ledger.collections import AnyRow, timestamp
from crosslens_index.ledger.tables import batches, failures, jobs

COUNTS = tuple(field.name for field in Counts.DESCRIPTOR.fields)
IDLE = ~jobs.c.reading & ~exists().where(batches.c.job_id == jobs.c.id)


def create(db: Connection, collection_id: str, order: IngestOrder) -> int:
    now = time.time()
    values = {"request": order.SerializeToString(), "notices": [], "create_time": now, "start_time": now}
    created = insert(jobs).values(collection_id=collection_id, state=Job.STATE_RUNNING, reading=True, **values)
    return int(db.execute(created.returning(jobs.c.id)).scalar_one())


def find(db: Connection, job_id: int, *, lock: bool = False) -> AnyRow | None:
    query = select(jobs).where(jobs.c.id == job_id)
    return db.execute(query.with_for_update(key_share=True) if lock else query).first()


def get(db: Connection, job_id: int, *, lock: bool = False) -> AnyRow:
    row = find(db, job_id, lock=lock)
    if row is None:
        raise NotFoundError(f"there is no job {job_id}")
    return row


def page(db: Connection, collection_id: str | None, before: int, limit: int) -> list[AnyRow]:
    query = select(jobs).order_by(jobs.c.id.desc()).limit(limit)
    query = query.where(jobs.c.id < before) if before else query
    return list(db.execute(query.where(jobs.c.collection_id == collection_id) if collection_id else query))


def failures_page(db: Connection, job_id: int, after: int, limit: int) -> list[AnyRow]:
    query = select(failures).where(failures.c.job_id == job_id, failures.c.id > after)
    return list(db.execute(query.order_by(failures.c.id).limit(limit)))


def change(db: Connection, job_id: int, **values: object) -> None:
    db.execute(update(jobs).where(jobs.c.id == job_id).values(**values))


def tally(db: Connection, job_id: int, counts: Mapping[str, int], failed: Sequence[Failure]) -> None:
    """Add to a job's counts, and end it if nothing is left to read, to work on or to build."""
    if failed:
        db.execute(insert(failures), [{"job_id": job_id, "source": f.source, "reason": f.reason} for f in failed])
    change(db, job_id, **{name: jobs.c[name] + count for name, count in {**counts, "failed": len(failed)}.items()})
    db.execute(
        update(jobs)
        .where(jobs.c.id == job_id, IDLE, ~jobs.c.building)
        .values(state=Job.STATE_FINISHED, end_time=time.time())
    )


def cancel(db: Connection, job_id: int) -> None:
    change(db, job_id, state=Job.STATE_CANCELLED, end_time=time.time(), attempt=jobs.c.attempt + 1)


def call_off(db: Connection, job_id: int, notice: str) -> None:
    """It still works off what it has queued, since those items would otherwise stay pending."""
    if job := find(db, job_id):
        change(db, job_id, called_off=True, notices=[*job.notices, notice])


def resume(db: Connection, job_id: int) -> None:
    """Run a job from now on. Its rate counts from here, and any reading starts afresh."""
    clock = {"start_time": time.time(), "finished_before": jobs.c.finished, "end_time": None}
    change(db, job_id, state=Job.STATE_RUNNING, lease=0, **clock)


def running(db: Connection) -> list[int]:
    return list(db.scalars(select(jobs.c.id).where(jobs.c.state == Job.STATE_RUNNING)))


def unfinished(db: Connection) -> set[int]:
    return set(db.scalars(select(jobs.c.id).where(jobs.c.state != Job.STATE_FINISHED)))


def remove(db: Connection, job_id: int) -> None:
    """Forget a job and its batches. Items that it had not reached stay pending until their source is read again."""
    db.execute(delete(jobs).where(jobs.c.id == job_id))


def describe(row: AnyRow) -> Job:
    request = IngestOrder.FromString(row.request).request
    done = row.state != Job.STATE_RUNNING
    rate = (row.finished - row.finished_before) / max((row.end_time or time.time()) - row.start_time, 1e-3)
    progress = Progress(finished=row.finished, total=row.total, reading=row.reading, items_per_second=round(rate, 1))
    progress.training = "" if done else row.training
    if rate and not (done or row.training):
        progress.seconds_left = round((row.total - row.finished) / rate, 1)
    return Job(
        name=names.job_name(row.id),
        collection=request.collection,
        sources=request.sources,
        state=Job.STATE_CALLED_OFF if row.called_off and row.state == Job.STATE_FINISHED else row.state,
        done=done,
        progress=progress,
        counts=Counts(**{name: getattr(row, name) for name in COUNTS}),
        notices=row.notices,
        unconfirmed_removals=row.unconfirmed_removals,
        create_time=timestamp(row.create_time),
        end_time=timestamp(row.end_time) if row.end_time else None,
    )
