"""Follows changes by reading the sources again and again. Unlike file events, that works on network mounts."""

import time
from collections.abc import Callable
from contextlib import suppress

from crosslens.client import Client
from crosslens.errors import CrosslensError, UnavailableError
from crosslens.v1.jobs_pb2 import Job
from crosslens_cli.following import follow, report
from crosslens_cli.session import Session, open_session
from crosslens_cli.terminal import say

_LEAST_PAUSE_SECONDS = 2
_PAUSE_PER_SECOND_OF_READING = 10
_RETRY_SECONDS = 3600


def keep_watching(server: str | None, collection: str, start: Callable[..., Job], as_json: bool) -> None:
    with suppress(KeyboardInterrupt):
        while True:
            # If the server or the hosting command goes, wait for it or take over.
            with suppress(UnavailableError), open_session(server) as session:
                _watch(session, collection, start, as_json)
            time.sleep(_LEAST_PAUSE_SECONDS)


def _watch(session: Session, collection: str, start: Callable[..., Job], as_json: bool) -> None:
    told: object = None
    reading_seconds, retried = 0.0, time.monotonic()
    while True:
        next(session.client.list_jobs(collection), None)  # Raises once the collection has been deleted.
        begun = time.monotonic()
        if retry := begun - retried > _RETRY_SECONDS:
            retried = begun
        try:
            job = follow(session, start(session.client, no_retry=not retry), quietly=True)
        except UnavailableError:
            raise
        except CrosslensError as error:
            if told != (told := str(error)):
                say(f"Waiting: {error}")
        else:
            failures = _failures(session.client, job)
            if job.progress.total or (failures and failures != told):
                job.ClearField("notices")
                report(session.client, job, as_json)
            else:
                session.client.delete_job(job.name)
                reading_seconds = time.monotonic() - begun
            told = failures
        time.sleep(max(_LEAST_PAUSE_SECONDS, _PAUSE_PER_SECOND_OF_READING * reading_seconds))


def _failures(client: Client, job: Job) -> list[tuple[str, str]]:
    return [(failure.source, failure.reason) for failure in client.list_failures(job.name)]
