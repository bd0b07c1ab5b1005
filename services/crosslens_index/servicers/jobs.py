"""The public job methods, which the gateway passes on. It sends Ingest to intake."""

from google.protobuf.empty_pb2 import Empty
from grpc import ServicerContext

from crosslens import names, paging
from crosslens.errors import FailedPreconditionError
from crosslens.internal.v1.ledger_pb2 import IngestOrder
from crosslens.v1 import jobs_pb2 as messages
from crosslens.v1.jobs_pb2 import Job
from crosslens.v1.jobs_pb2_grpc import JobServiceServicer
from crosslens_index.accepting import start_job
from crosslens_index.ledger.work import jobs
from crosslens_index.state import State


class JobServicer(JobServiceServicer):
    def __init__(self, state: State) -> None:
        self._state, self._database = state, state.database

    def GetJob(self, request: messages.GetJobRequest, context: ServicerContext) -> Job:
        with self._database.read() as db:
            job = jobs.describe(jobs.get(db, names.parse_job(request.name, "name")))
        job.obstacle = "" if job.done else self._state.obstacle()
        return job

    def ListJobs(self, request: messages.ListJobsRequest, context: ServicerContext) -> messages.ListJobsResponse:
        size, before = paging.page_size(request.page_size), paging.from_token(request.page_token, 0)
        collection_id = self._state.collection(request.collection, "collection").id if request.collection else None
        with self._database.read() as db:
            rows, token = paging.split(jobs.page(db, collection_id, before, size + 1), size, lambda row: row.id)
        return messages.ListJobsResponse(jobs=map(jobs.describe, rows), next_page_token=token)

    def ListFailures(
        self, request: messages.ListFailuresRequest, context: ServicerContext
    ) -> messages.ListFailuresResponse:
        size, after = paging.page_size(request.page_size), paging.from_token(request.page_token, 0)
        with self._database.read() as db:
            job = jobs.get(db, names.parse_job(request.parent, "parent"))
            rows, token = paging.split(jobs.failures_page(db, job.id, after, size + 1), size, lambda row: row.id)
        failures = [messages.Failure(source=row.source, reason=row.reason) for row in rows]
        return messages.ListFailuresResponse(failures=failures, next_page_token=token)

    def CancelJob(self, request: messages.CancelJobRequest, context: ServicerContext) -> Job:
        with self._database.write() as db:
            job = jobs.get(db, names.parse_job(request.name, "name"), lock=True)
            if job.state == Job.STATE_RUNNING:
                jobs.cancel(db, job.id)
        return self._announce(job.id)

    def ResumeJob(self, request: messages.ResumeJobRequest, context: ServicerContext) -> Job:
        with self._database.write() as db:
            job = jobs.get(db, names.parse_job(request.name, "name"), lock=True)
            if job.state == Job.STATE_CANCELLED:
                jobs.resume(db, job.id)
        return self._announce(job.id)

    def RetryJob(self, request: messages.RetryJobRequest, context: ServicerContext) -> Job:
        with self._database.read() as db:
            first = IngestOrder.FromString(jobs.get(db, names.parse_job(request.name, "name")).request)
        again = messages.IngestRequest(collection=first.request.collection, sources=first.request.sources)
        return start_job(self._state, IngestOrder(request=again, confined=first.confined))

    def DeleteJob(self, request: messages.DeleteJobRequest, context: ServicerContext) -> Empty:
        with self._database.write() as db:
            job = jobs.get(db, names.parse_job(request.name, "name"), lock=True)
            if job.state == Job.STATE_RUNNING:
                raise FailedPreconditionError(f"job {job.id} is running; cancel it first")
            jobs.remove(db, job.id)
        return Empty()

    def _announce(self, job_id: int) -> Job:
        with self._database.read() as db:
            job = jobs.describe(jobs.get(db, job_id))
        self._state.announce()
        return job
