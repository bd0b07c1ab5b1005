"""What `eval` and `tune` both take. It imports nothing heavy, since `crosslens --help` loads it."""

from collections.abc import Callable
from pathlib import Path

import click

_folder = click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
_collection = click.option(
    "-c", "--collection", metavar="NAME", help="Use this collection as it is, and ingest nothing."
)
_items = click.option(
    "--items", type=click.Path(path_type=Path), metavar="FILE", help="Ingest this in place of FOLDER/items.csv."
)
_sample = click.option("--sample", type=click.IntRange(1), metavar="N", help="Use only N queries, the same each time.")


def judged[Command: Callable[..., None]](command: Command) -> Command:
    return _folder(_collection(_items(_sample(command))))


def check_target(collection: str | None, items: Path | None) -> None:
    if collection and items:
        raise click.UsageError("give -c to use a collection as it is, or --items to ingest a file, but not both")
