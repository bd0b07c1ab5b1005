"""A connection to a gateway, and the methods that belong to no one collection."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Self
from urllib.parse import urlsplit

from crosslens import names
from crosslens.client.collection import CollectionClient, listed
from crosslens.client.pages import pages
from crosslens.errors import UnavailableError
from crosslens.settings import DEFAULT_COLLECTION, DEFAULT_GRPC_PORT
from crosslens.v1 import collections_pb2 as collection_messages
from crosslens.v1 import jobs_pb2 as job_messages
from crosslens.v1.collections_pb2 import Collection
from crosslens.v1.collections_pb2_grpc import CollectionServiceStub
from crosslens.v1.jobs_pb2 import Failure, Job
from crosslens.v1.jobs_pb2_grpc import JobServiceStub
from crosslens.wiring.addresses import host_and_port
from crosslens.wiring.channels import connect


class Client:
    def __init__(self, server: str = f"127.0.0.1:{DEFAULT_GRPC_PORT}", *, key: str | None = None) -> None:
        """`server` is the gateway's gRPC address, `host:port`, or its HTTP URL."""
        self.channel = connect(_grpc_address(server), key)
        self._collections, self._jobs = CollectionServiceStub(self.channel), JobServiceStub(self.channel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.channel.close()

    def collection(self, name: str = DEFAULT_COLLECTION) -> CollectionClient:
        """Searches and writes one collection. The first write creates it."""
        return CollectionClient(self.channel, name)

    def create_collection(self, name: str, *, model: str = "", signals: Sequence[str] = ()) -> Collection:
        wanted = Collection(model=model, signals=listed(signals))
        return self._collections.CreateCollection(
            collection_messages.CreateCollectionRequest(collection_id=name, collection=wanted)
        )

    def get_collection(self, name: str) -> Collection:
        return self._collections.GetCollection(
            collection_messages.GetCollectionRequest(name=names.collection_name(name))
        )

    def list_collections(self) -> Iterator[Collection]:
        for page in pages(self._collections.ListCollections, collection_messages.ListCollectionsRequest()):
            yield from page.collections

    def delete_collection(self, name: str) -> None:
        self._collections.DeleteCollection(
            collection_messages.DeleteCollectionRequest(name=names.collection_name(name))
        )

    def get_job(self, name: str) -> Job:
        return self._jobs.GetJob(job_messages.GetJobRequest(name=name))

    def list_jobs(self, collection: str | None = None) -> Iterator[Job]:
        request = job_messages.ListJobsRequest(collection=names.collection_name(collection) if collection else "")
        for page in pages(self._jobs.ListJobs, request):
            yield from page.jobs

    def list_failures(self, job: str) -> Iterator[Failure]:
        for page in pages(self._jobs.ListFailures, job_messages.ListFailuresRequest(parent=job)):
            yield from page.failures

    def cancel_job(self, name: str) -> Job:
        return self._jobs.CancelJob(job_messages.CancelJobRequest(name=name))

    def resume_job(self, name: str) -> Job:
        return self._jobs.ResumeJob(job_messages.ResumeJobRequest(name=name))

    def delete_job(self, name: str) -> None:
        self._jobs.DeleteJob(job_messages.DeleteJobRequest(name=name))

    def wait(self, job: Job, on_progress: Callable[[Job], None] = lambda _: None) -> Job:
        """Return the job once it is done. Everything that it added can then be searched."""
        begun = time.monotonic()
        while not job.done:
            time.sleep(min(0.02 + (time.monotonic() - begun) / 50, 0.2))
            job = self.get_job(job.name)
            on_progress(job)
        return job


def _grpc_address(server: str) -> str:
    if not server.startswith("http://"):
        return server.removeprefix("grpc://").rstrip("/")
    from http.client import HTTPConnection, HTTPException  # Only this form of address pays for the import.

    try:
        url = urlsplit(server)
        connection = HTTPConnection(url.netloc, timeout=10)
        connection.request("GET", "/readyz", headers={"Connection": "close"})
        return host_and_port(url.hostname or "", json.load(connection.getresponse())["grpc_port"])
    except (OSError, HTTPException, ValueError, KeyError) as error:
        raise UnavailableError(f"no Crosslens server is ready at {server}: {error}") from None
