"""crosslens jobs"""

import json

import click

from crosslens import names
from crosslens.as_json import to_dict, to_json
from crosslens.client import Client
from crosslens.v1.jobs_pb2 import Job, ListJobsResponse
from crosslens_cli.arguments import options
from crosslens_cli.following import describe, exit_after, run_job, summary
from crosslens_cli.session import open_session
from crosslens_cli.terminal import local_time, say, show_table, state_name

_job = click.argument("job", callback=lambda _context, _parameter, job: names.job_name(job.removeprefix("jobs/")))


@click.group()
def jobs() -> None:
    """List, inspect, cancel, resume and delete jobs."""


@jobs.command("list")
@click.option("-c", "--collection", metavar="NAME", help="Only this collection's.")
@options.as_json
@options.server
def list_(collection: str | None, as_json: bool, server: str | None) -> None:
    """List the jobs, newest first."""
    with open_session(server) as session:
        found = list(session.client.list_jobs(collection))
        if as_json:
            click.echo(to_json(ListJobsResponse(jobs=found)))
        else:
            show_table([_HEADINGS, *map(_row, found)])


@jobs.command()
@_job
@options.as_json
@options.server
def show(job: str, as_json: bool, server: str | None) -> None:
    """Describe a job, with everything that it could not read."""
    with open_session(server) as session:
        found, failures = session.client.get_job(job), session.client.list_failures(job)
        if as_json:
            click.echo(json.dumps(to_dict(found) | {"failures": list(map(to_dict, failures))}))
            return
        show_table(
            [
                *zip(_HEADINGS, _row(found), strict=True),
                *(("source", source) for source in found.sources),
                *(("notice", notice) for notice in found.notices),
                *(("failed", f"{failure.source}: {failure.reason}") for failure in failures),
            ]
        )


@jobs.command()
@_job
@options.server
def cancel(job: str, server: str | None) -> None:
    """Stop a job. What it has finished stays."""
    with open_session(server) as session:
        say(f"{job} is {state_name(session.client.cancel_job(job))}.")


@jobs.command()
@_job
@options.as_json
@options.server
def resume(job: str, as_json: bool, server: str | None) -> None:
    """Go on with a cancelled or interrupted job, and follow it to its end."""

    def start(client: Client) -> Job:
        if (resumed := client.resume_job(job)).done:
            say(f"{job} had finished already:")
        return resumed

    exit_after(run_job(server, start, as_json))


@jobs.command()
@_job
@options.server
def delete(job: str, server: str | None) -> None:
    """Forget a job that is not running. Its items stay."""
    with open_session(server) as session:
        session.client.delete_job(job)
        say(f"Deleted {job}.")


_HEADINGS = ("job", "collection", "started", "state", "progress", "counts")


def _row(job: Job) -> tuple[str, ...]:
    number, collection = names.own_name(job.name), names.own_name(job.collection)
    state = state_name(job) if job.done else "unfinished"  # It runs only while some command ingests or serves.
    return number, collection, local_time(job.create_time), state, describe(job.progress), summary(job)
