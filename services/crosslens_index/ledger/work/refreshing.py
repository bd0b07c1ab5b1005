"""Has stored items' vectors and thumbnails made again, by a job."""

from collections.abc import Callable, Iterable, Sequence
from itertools import batched

from sqlalchemy import Connection

from crosslens import names
from crosslens.internal.v1.ledger_pb2 import IngestOrder
from crosslens.v1.jobs_pb2 import IngestRequest, Job
from crosslens_index.ledger import collections, items
from crosslens_index.ledger.collections import AnyRow
from crosslens_index.ledger.work import jobs
from crosslens_index.ledger.writes import Writes

_CHUNK, _STRETCH = 1024, 4096
_Rows = Iterable[items.ItemRow]


def job_without_sources(db: Connection, collection: AnyRow) -> int:
    order = IngestOrder(request=IngestRequest(collection=names.collection_name(collection.name)))
    job_id = jobs.create(db, collection.id, order)
    jobs.change(db, job_id, reading=False)
    return job_id


def start(db: Connection, collection: AnyRow, ids: Sequence[str]) -> Job:
    pages = (items.load(db, collection.id, chunk, lock=True).values() for chunk in batched(ids, _CHUNK))
    return _job_for(db, collection, pages, Writes.refresh)


def retry_failed(db: Connection, collection: AnyRow) -> Job:
    return _job_for(db, collection, items.pages(db, collection.id, _CHUNK, faulty=True), Writes.retry)


def _job_for(db: Connection, collection: AnyRow, pages: Iterable[_Rows], queue: Callable[[Writes, _Rows], None]) -> Job:
    job_id = job_without_sources(db, collection)
    for rows in pages:
        queue(writes := Writes(db, collection.id, job_id), rows)
        jobs.tally(db, job_id, {"total": writes.save()}, ())
    jobs.tally(db, job_id, {}, ())
    return jobs.describe(jobs.get(db, job_id))


def start_all(db: Connection, collection: AnyRow) -> Job:
    begin_all(db, collection.id, job_id := job_without_sources(db, collection))
    return jobs.describe(jobs.get(db, job_id))


def begin_all(db: Connection, collection_id: str, job_id: int) -> None:
    """Have a job refresh every item, a stretch whenever it is idle, so that no write waits long for it."""
    jobs.change(db, job_id, building=True, refreshed_to="")
    jobs.tally(db, job_id, {"total": collections.counts(db, collection_id)[0]}, ())


def go_on(db: Connection, job: AnyRow) -> bool:
    """Queue the next stretch, if there is one. Items that have failed are left to the next reading of their source."""
    if job.refreshed_to is None:
        return False
    for rows in items.pages(db, job.collection_id, _STRETCH, job.refreshed_to):
        writes = Writes(db, job.collection_id, job.id)
        writes.refresh(row for row in rows if row.searchable or row.pending)
        if queued := writes.save():
            jobs.change(db, job.id, refreshed_to=rows[-1].id, total=max(job.total, job.finished + queued))
            return True
    jobs.change(db, job.id, refreshed_to=None, total=job.finished)
    return False
