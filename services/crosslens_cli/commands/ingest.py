"""crosslens ingest"""

import click

from crosslens.client import Client
from crosslens.v1.jobs_pb2 import Job
from crosslens_cli import options
from crosslens_cli.following import run_job


def _roles(_context: click.Context, _parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f'"{wrong[0]}" is not of the form ROLE=NAME, such as title=Name')
    return {role.strip().lower(): name for role, _, name in (pair.partition("=") for pair in pairs)}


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
@options.as_json
@options.server
def ingest(
    sources: tuple[str, ...],
    collection: str,
    signals: list[str],
    columns: dict[str, str],
    as_json: bool,
    server: str | None,
) -> None:
    """Make folders of pictures and catalogue files searchable.

    Run it again to take in what has changed. It exits with 1 if anything could not be read.
    """

    def start(client: Client) -> Job:
        return client.collection(collection).ingest(*sources, signals=signals, columns=columns)

    run_job(server, start, as_json)
