"""The reading of a job's sources, under a lease, so that a reading that dies is begun again."""

import time
from collections.abc import Iterator

from sqlalchemy import Connection, delete, select, update

from crosslens.internal.v1.ledger_pb2 import Reading, ReportRequest
from crosslens.v1.jobs_pb2 import IngestRequest, Job
from crosslens_index.ledger import collections, items, jobs, tables
from crosslens_index.ledger.writes import Writes

_REFRESH_CHUNK = 1024


def start(db: Connection, collection_name: str, request: IngestRequest) -> int:
    """Create a job. If it adds a signal, every item that the collection has gets its vectors again."""
    collection = collections.get_or_create(db, collection_name)
    collections.add_sources(db, collection.id, request.sources)
    job_id = jobs.create(db, collection.id, request)
    if collections.add_signals(db, collection, request.signals):
        after = ""
        while rows := items.page(db, collection.id, after, _REFRESH_CHUNK):
            writes = Writes(db, collection.id, job_id)
            writes.refresh(rows)
            jobs.tally(db, job_id, {"total": writes.save()}, ())
            after = rows[-1].id
    return job_id


def claim(db: Connection, lease_seconds: float) -> Iterator[Reading]:
    now, table = time.time(), tables.jobs
    due = select(table).where(table.c.state == Job.STATE_RUNNING, table.c.reading, table.c.lease < now)
    for row in db.execute(due.with_for_update()).all():
        if row.attempt:
            _forget_earlier_attempt(db, row.id)
        jobs.change(db, row.id, attempt=row.attempt + 1, lease=now + lease_seconds)
        yield Reading(job=row.id, attempt=row.attempt + 1, request=IngestRequest.FromString(row.request))


def report(db: Connection, request: ReportRequest, lease_seconds: float) -> Writes | None:
    """Take in what a reading has found. None if the job no longer wants it."""
    job = jobs.find(db, request.job, lock=True)
    if job is None or job.attempt != request.attempt or not job.reading:
        return None
    writes = Writes(db, job.collection_id, job.id)
    writes.put(request.records, request.origins)
    work = writes.save()
    notices = [*job.notices, *request.notices]
    jobs.change(db, job.id, reading=not request.last, lease=time.time() + lease_seconds, notices=notices)
    counts = {"total": work, "unchanged": len(request.records) - work, "skipped": request.skipped}
    jobs.tally(db, job.id, counts, request.failures)
    return writes


def _forget_earlier_attempt(db: Connection, job_id: int) -> None:
    """The new attempt counts everything again. The old one's batches are still worked on, but count for nothing."""
    db.execute(update(tables.batches).where(tables.batches.c.job_id == job_id).values(counted=False))
    db.execute(delete(tables.failures).where(tables.failures.c.job_id == job_id))
    jobs.change(db, job_id, notices=[], **dict.fromkeys((*jobs.COUNTS, "total", "finished", "finished_before"), 0))
