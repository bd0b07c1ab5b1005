"""crosslens ingest"""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from crosslens.client import Client
from crosslens.v1.jobs_pb2 import Job
from crosslens_cli.arguments import options
from crosslens_cli.commands.contents.watching import keep_watching
from crosslens_cli.following import exit_after, run_job
from crosslens_cli.terminal import say


def _roles(_context: click.Context, _parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f'"{wrong[0]}" is not of the form ROLE=NAME, such as title=Name')
    return {role.strip().lower(): name for role, _, name in (pair.partition("=") for pair in pairs)}


def _anchored(pattern: str, sources: tuple[str, ...]) -> str:
    """A path from here into a source, as the shell completes it, means that path."""
    folder = pattern.rstrip("/").rpartition("/")[0]
    if folder and not Path(pattern).is_absolute() and Path(folder).is_dir():
        path = Path(folder).resolve() / Path(pattern).name
        if any(path.is_relative_to(Path(source).resolve()) for source in sources):
            return str(path)
    return pattern


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@options.collection
@options.signals("Add these signals to the collection.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=NAME",
    callback=_roles,
    help="Take this catalogue column as the id, title, description, price or image.",
)
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Leave out what matches, as in .gitignore.")
@click.option("--rate", "crawl_rate", type=float, metavar="N", help="Ask a shop for up to N pages a second, not 2.")
@click.option("--forget", is_flag=True, help="Drop the --exclude, --column and --rate that these sources remember.")
@click.option("--prune", is_flag=True, help="Remove the items that have gone from these sources.")
@click.option("-y", "--yes", is_flag=True, help="Prune even where over a fifth of a large source has gone.")
@click.option("--moved-from", metavar="PATH", help="Where the source was before it was moved.")
@click.option("--watch", is_flag=True, help="Go on taking in changes, until Ctrl-C.")
@options.as_json
@options.server
def ingest(
    sources: tuple[str, ...], collection: str, yes: bool, watch: bool, as_json: bool, server: str | None, **how: Any
) -> None:
    """Make folders, pictures, recordings, texts, catalogues and shops (by their URL) searchable.

    Run it again to take in what is new, changed or moved. It exits with 1 if anything could not be read.
    """

    how["exclude"] = [_anchored(pattern, sources) for pattern in how["exclude"]]

    def start(client: Client, **changes: Any) -> Job:
        return client.collection(collection).ingest(*sources, **how | changes)

    job = run_job(server, partial(start, confirm_prune=yes), as_json)
    how |= {"moved_from": None, "forget": False}
    question = f"Remove those {job.unconfirmed_removals:,} items?"
    if job.unconfirmed_removals and sys.stdin.isatty() and click.confirm(question, err=True):
        job = run_job(server, partial(start, confirm_prune=True), as_json)
    if watch:
        say("Watching for changes." + " Deleted files stay unless you add --prune." * (not how["prune"]))
        keep_watching(server, collection, start, as_json)
    exit_after(job)
