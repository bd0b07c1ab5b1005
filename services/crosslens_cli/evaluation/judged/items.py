"""Ingests a judged folder's items into a collection of their own."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from crosslens import names
from crosslens.client import Client
from crosslens.errors import FailedPreconditionError, InvalidArgumentError, NotFoundError
from crosslens.settings import DEFAULT_COLLECTION
from crosslens.v1.jobs_pb2 import Job
from crosslens_cli.following import follow, summary
from crosslens_cli.session import Session
from crosslens_cli.terminal import say

_USUAL = "items.csv"


def ingest_items(session: Session, folder: Path, items: Path | None, signals: Sequence[str] = ()) -> str:
    """Returns the collection's name."""
    catalogue = _catalogue(folder, items or folder / _USUAL)
    name = collection_for(folder.resolve(), catalogue)
    _check_unused(session.client, name, catalogue)
    say(f'Ingesting {catalogue} into the collection "{name}".')
    job = follow(session, session.client.collection(name).ingest(catalogue, signals=signals))
    for notice in job.notices:
        say(notice)
    if job.state != Job.STATE_FINISHED:
        raise FailedPreconditionError(f"the ingest of {catalogue} did not finish; run this again")
    say(summary(job) + f"; crosslens jobs show {names.own_name(job.name)} says why" * bool(job.counts.failed))
    return name


def collection_for(folder: Path, catalogue: Path) -> str:
    """Other catalogues of one folder have the same ids, so each gets its own collection."""
    wanted = folder.name if catalogue == folder / _USUAL else f"{folder.name}-{catalogue.stem}"
    name = re.sub(r"[^\w.-]+", "-", wanted)[-63:].strip("-_.")
    return "judged" if name.lower() in ("", DEFAULT_COLLECTION) else name


def _catalogue(folder: Path, items: Path) -> Path:
    for path in (items, folder / items):
        if path.exists():
            return path.resolve()
    raise InvalidArgumentError(str(items), "not found; name a catalogue with --items, or a filled collection with -c")


def _check_unused(client: Client, name: str, catalogue: Path) -> None:
    with suppress(NotFoundError):
        existing = client.get_collection(name)
        sources = {Path(source.location) for source in existing.sources}
        if sources != {catalogue} and (sources or existing.item_count):
            raise FailedPreconditionError(
                f'the collection "{name}" holds items from elsewhere, so nothing was added to it. Use it as it is with '
                f"-c {name}, or run crosslens ingest {catalogue} -c NAME and pass that name"
            )
