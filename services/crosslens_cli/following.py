"""Follows a job to its end, and reports it."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from itertools import islice
from typing import NoReturn

import click

from crosslens import names
from crosslens.as_json import to_dict
from crosslens.client import Client
from crosslens.errors import ResourceExhaustedError, UnavailableError
from crosslens.settings import Settings
from crosslens.v1.jobs_pb2 import Job, Progress
from crosslens_cli.session import Session, open_session
from crosslens_cli.terminal import now_and_then, say, show

_FAILURES_SHOWN = 20


def run_job(server: str | None, start: Callable[[Client], Job], as_json: bool) -> Job:
    job = None
    while True:
        with open_session(server) as session:
            job = job or start(session.client)
            try:
                job = follow(session, job)
                report(session.client, job, as_json)
            except UnavailableError:
                if server or session.embedded or Settings.from_environment().clustered:
                    raise
                continue  # The command that hosted us has gone, so take over from it.
            return job


def exit_after(job: Job) -> NoReturn:
    """Exits with 1 unless the job ran to its end and nothing failed."""
    sys.exit(job.state != Job.STATE_FINISHED or job.counts.failed > 0)


def report(client: Client, job: Job, as_json: bool) -> None:
    for notice in job.notices:
        say(notice)
    failures = client.list_failures(job.name)
    if as_json:
        click.echo(json.dumps(to_dict(job.counts) | {"failures": list(map(to_dict, failures))}))
        return
    for failure in islice(failures, _FAILURES_SHOWN):
        say(f"{failure.source}: {failure.reason}")
    if (more := job.counts.failed - _FAILURES_SHOWN) > 0:
        say(f"... and {more:,} more; crosslens jobs show {names.own_name(job.name)} lists them all")
    show({Job.STATE_CANCELLED: "Cancelled: ", Job.STATE_CALLED_OFF: "Called off: "}.get(job.state, "") + summary(job))


def summary(job: Job) -> str:
    counts = ", ".join(f"{count:,} {field.name}" for field, count in job.counts.ListFields())
    if not (counts or job.sources):
        return f"{job.progress.finished:,} items brought up to date" if job.progress.finished else "no item changed"
    return counts or ("nothing found" if job.state == Job.STATE_FINISHED else "nothing yet")


def describe(progress: Progress) -> str:
    if progress.training:
        return f"training {progress.training}"
    text = (
        f"{progress.finished:,}/{progress.total:,}{'+' * progress.reading}, {progress.items_per_second:,.0f} a second"
    )
    if progress.HasField("seconds_left"):
        text += f", {timedelta(seconds=round(progress.seconds_left))} left"
    return text


def follow(session: Session, job: Job, *, quietly: bool = False) -> Job:
    """`quietly` leaves out the bar, for jobs that mostly end at once."""
    if session.embedded:
        # A first download then has the terminal to itself, and its failure stops the command, not each item.
        session.embedded.prepare(job.collection)
    session.start_working()
    try:
        with _bar() if sys.stderr.isatty() and not quietly else _log() as draw:
            return session.client.wait(job, partial(_on_progress, draw))
    except KeyboardInterrupt:
        where = "whenever Crosslens next ingests or serves" if session.embedded else "in the server"
        number = names.own_name(job.name)
        say(f"Job {number} goes on {where}. To stop it: crosslens jobs cancel {number}")
        raise


def _on_progress(draw: Callable[[Progress], None], job: Job) -> None:
    if job.obstacle:
        raise ResourceExhaustedError(f"{job.obstacle}, and run this again. Nothing is lost")
    draw(job.progress)


@contextmanager
def _bar() -> Iterator[Callable[[Progress], None]]:
    from rich import console, progress  # Only a terminal pays for the import.

    columns = progress.SpinnerColumn(), progress.BarColumn(), "{task.description}"
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("reading", total=None)
        yield lambda now: bar.update(task, completed=now.finished, total=now.total or None, description=describe(now))


@contextmanager
def _log() -> Iterator[Callable[[Progress], None]]:
    tell = now_and_then()
    yield lambda progress: tell(describe(progress))
