"""A connection to a gateway, and the methods that belong to no one collection."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import grpc

from crosslens import names
from crosslens.client.collection import CollectionClient
from crosslens.client.lists import listed
from crosslens.client.pages import pages
from crosslens.errors import InvalidArgumentError, NotFoundError, UnavailableError
from crosslens.settings import DEFAULT_COLLECTION, DEFAULT_GRPC_PORT
from crosslens.v1 import collections_pb2 as collection_messages
from crosslens.v1 import jobs_pb2 as job_messages
from crosslens.v1 import keys_pb2 as key_messages
from crosslens.v1.collections_pb2 import Collection
from crosslens.v1.collections_pb2_grpc import CollectionServiceStub
from crosslens.v1.jobs_pb2 import Failure, Job
from crosslens.v1.jobs_pb2_grpc import JobServiceStub
from crosslens.v1.keys_pb2 import Key
from crosslens.v1.keys_pb2_grpc import KeyServiceStub
from crosslens.wiring.rpc.addresses import host_and_port
from crosslens.wiring.rpc.channels import connect


class Client:
    def __init__(
        self,
        server: str = f"127.0.0.1:{DEFAULT_GRPC_PORT}",
        *,
        key: str | None = None,
        ca_file: str | Path | None = None,
    ) -> None:
        """`server` is the gateway's HTTP(S) URL, or its gRPC address: `host:port`, or `grpcs://host:port` for TLS.

        `ca_file` holds the PEM certificates to trust in place of the public authorities.
        """
        if key and not (key.isascii() and key.isprintable()):
            raise InvalidArgumentError("key", "it holds a character that no API key has; copy it again")
        tls = _trust(ca_file) if server.startswith(("https://", "grpcs://")) else None
        if ca_file and not tls:
            raise InvalidArgumentError("server", f'a CA file is given, so begin "{server}" with https:// or grpcs://')
        self.channel = connect(_grpc_address(server, ca_file), key, tls)
        self._keys = KeyServiceStub(self.channel)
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

    def retry_job(self, name: str) -> Job:
        return self._jobs.RetryJob(job_messages.RetryJobRequest(name=name))

    def delete_job(self, name: str) -> None:
        self._jobs.DeleteJob(job_messages.DeleteJobRequest(name=name))

    def create_key(
        self,
        name: str,
        *,
        admin: bool = False,
        collections: Sequence[str] = (),
        fields: Sequence[str] = (),
        filter: str = "",
        origins: Sequence[str] = (),
        calls_per_minute: int = 0,
    ) -> Key:
        """Only the key that this returns holds its `secret`. An empty `collections` or `fields` means all."""
        wanted = Key(
            role=Key.ROLE_ADMIN if admin else Key.ROLE_SEARCH,
            collections=map(names.collection_name, listed(collections)),
            fields=listed(fields),
            filter=filter,
            origins=listed(origins),
            calls_per_minute=calls_per_minute,
        )
        return self._keys.CreateKey(key_messages.CreateKeyRequest(key_id=name, key=wanted))

    def list_keys(self) -> Iterator[Key]:
        for page in pages(self._keys.ListKeys, key_messages.ListKeysRequest()):
            yield from page.keys

    def delete_key(self, name: str) -> None:
        self._keys.DeleteKey(key_messages.DeleteKeyRequest(name=f"keys/{name}"))

    def wait(self, job: Job, on_progress: Callable[[Job], None] = lambda _: None) -> Job:
        """Return the job once it is done. Everything that it added can then be searched."""
        begun = time.monotonic()
        while not job.done:
            time.sleep(min(0.01 + (time.monotonic() - begun) / 50, 0.2))
            try:
                job = self.get_job(job.name)
            except NotFoundError:
                raise NotFoundError("the job was deleted before it was done, alone or with its collection") from None
            on_progress(job)
        return job


def _trust(ca_file: str | Path | None) -> grpc.ChannelCredentials:
    try:
        return grpc.ssl_channel_credentials(Path(ca_file).read_bytes() if ca_file else None)
    except OSError as error:
        raise InvalidArgumentError("ca_file", f"{ca_file} cannot be read: {error.strerror}") from None


def _grpc_address(server: str, ca_file: str | Path | None) -> str:
    if not server.startswith(("http://", "https://")):
        return server.removeprefix("grpc://").removeprefix("grpcs://").rstrip("/")
    import ssl  # Only this form of address pays for these imports.
    from http.client import HTTPConnection, HTTPException, HTTPSConnection

    try:
        url = urlsplit(server)
        connection = (
            HTTPSConnection(url.netloc, timeout=10, context=ssl.create_default_context(cafile=ca_file))
            if url.scheme == "https"
            else HTTPConnection(url.netloc, timeout=10)
        )
        connection.request("GET", "/readyz", headers={"Connection": "close"})
        return host_and_port(url.hostname or "", json.load(connection.getresponse())["grpc_port"])
    except ssl.SSLCertVerificationError as error:
        raise UnavailableError(
            f"the certificate of {server} is not trusted: {error.verify_message}. Name its authority with --ca-file"
        ) from None
    except (OSError, HTTPException, ValueError, KeyError) as error:
        raise UnavailableError(f"no Crosslens server is ready at {server}: {error}") from None
