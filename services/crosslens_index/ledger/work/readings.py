"""The reading of a job's sources, under a lease, so that a reading that dies is begun again."""

import time
from collections.abc import Iterator

from sqlalchemy import Connection, delete, select, update

from crosslens.internal.v1.ledger_pb2 import IngestOrder, Reading, ReportRequest
from crosslens.v1.jobs_pb2 import Job
from crosslens_index import versions
from crosslens_index.ledger import collections, items, sources, tables
from crosslens_index.ledger.work import building, jobs
from crosslens_index.ledger.writes import Writes


def start(db: Connection, collection_name: str, order: IngestOrder) -> int:
    """Create a job. It also builds the signals that it names, and any that are waiting."""
    collection = collections.get_or_create(db, collection_name)
    sources.remember(db, collection.id, order.request)
    job_id = jobs.create(db, collection.id, order)
    settings = collections.settings_by_id(db, collection.id, lock=True)
    if order.request.signals:
        versions.add_named(settings, order.request.signals, items.any_in(db, collection.id))
    building.take_on(db, job_id, settings)
    return job_id


def claim(db: Connection, lease_seconds: float) -> Iterator[Reading]:
    now, table = time.time(), tables.jobs
    due = select(table).where(table.c.state == Job.STATE_RUNNING, table.c.reading, table.c.lease < now)
    for row in db.execute(due.with_for_update(key_share=True)).all():
        if row.attempt:
            _forget_earlier_attempt(db, row.id)
        jobs.change(db, row.id, attempt=row.attempt + 1, lease=now + lease_seconds)
        yield Reading(
            job=row.id,
            attempt=row.attempt + 1,
            order=IngestOrder.FromString(row.request),
            collection_id=row.collection_id,
            sources=sources.of(db, row.collection_id),
        )


def renew(db: Connection, job_id: int, until: float) -> None:
    db.execute(update(tables.jobs).where(tables.jobs.c.id == job_id, tables.jobs.c.lease > 0).values(lease=until))


def report(db: Connection, request: ReportRequest, lease_seconds: float) -> Writes | None:
    """Take in what a reading has found. None if the job no longer wants it."""
    job = jobs.find(db, request.job, lock=True)
    if job is None or job.attempt != request.attempt or not job.reading:
        return None
    writes = Writes(db, job.collection_id, job.id)
    order = IngestOrder.FromString(job.request)
    writes.put(request.records, request.origins, retry=not order.request.no_retry)
    writes.move(request.moves)
    writes.prune(request.removals)
    work = writes.save()
    replaced = [
        f"Items from {source} were replaced, since their ids are used here too. To keep both, use two collections"
        for source in writes.replaced
        if source != order.request.moved_from
    ]
    notices = list(dict.fromkeys([*job.notices, *request.notices, *replaced]))
    jobs.change(
        db, job.id, reading=not request.last, lease=0 if request.last else time.time() + lease_seconds, notices=notices
    )
    counts = {"total": work, "unchanged": writes.unchanged, "skipped": request.skipped}
    counts["unconfirmed_removals"] = request.unconfirmed_removals
    jobs.tally(db, job.id, counts, request.failures)
    return writes


def _forget_earlier_attempt(db: Connection, job_id: int) -> None:
    """The new attempt counts everything again. The old one's batches are still worked on, but count for nothing."""
    db.execute(update(tables.batches).where(tables.batches.c.job_id == job_id).values(counted=False))
    db.execute(delete(tables.failures).where(tables.failures.c.job_id == job_id))
    counters = (*jobs.COUNTS, "total", "finished", "finished_before", "unconfirmed_removals")
    jobs.change(db, job_id, notices=[], **dict.fromkeys(counters, 0))
