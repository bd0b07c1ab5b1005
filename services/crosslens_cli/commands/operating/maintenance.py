"""crosslens check, backup and restore"""

import json
import sys
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import click
from google.protobuf.empty_pb2 import Empty

from crosslens import names
from crosslens.internal.v1.maintenance_pb2 import BackupRequest
from crosslens.internal.v1.maintenance_pb2_grpc import MaintenanceServiceStub
from crosslens_cli.arguments import options
from crosslens_cli.following import follow
from crosslens_cli.session import open_session
from crosslens_cli.terminal import say, show


@click.command()
@options.as_json
def check(as_json: bool) -> None:
    """Verify everything in the home, and repair what can be. It exits with 1 if something cannot."""
    options.on_this_machine()
    with open_session(None, at_index=True) as session:
        report = MaintenanceServiceStub(session.client.channel).Check(Empty())
        for job in report.jobs:
            failures = session.client.list_failures(follow(session, job).name)
            report.unrepaired.extend(f'item "{failure.source}": {failure.reason}' for failure in failures)
    if as_json:
        click.echo(
            json.dumps({"items": report.items, "repaired": [*report.repaired], "unrepaired": [*report.unrepaired]})
        )
    else:
        for line in [
            *(f"Repaired: {each}" for each in report.repaired),
            *(f"Wrong: {each}" for each in report.unrepaired),
        ]:
            show(line)
        show(f"Checked {report.items:,} items." + " All is well." * (not report.unrepaired))
    sys.exit(bool(report.unrepaired))


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, resolve_path=True, path_type=Path))
@options.collection
def backup(file: Path, collection: str) -> None:
    """Write a collection to FILE, with its vectors, thumbnails and uploads. It works while serving."""
    options.on_this_machine()
    if file.exists() and _collection_in(file) != collection:
        raise click.BadParameter(f'{file} exists, and is not a backup of "{collection}"', param_hint="FILE")
    with open_session(None, at_index=True) as session:
        request = BackupRequest(collection=names.collection_name(collection), path=str(file))
        saved = MaintenanceServiceStub(session.client.channel).Backup(request)
    say(f'Saved "{collection}", with {saved.item_count:,} items, to {file} ({file.stat().st_size / 1e6:,.1f} MB).')


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, resolve_path=True))
@click.option("-c", "--collection", metavar="NAME", help="The new collection's name, in place of the one in the file.")
def restore(file: str, collection: str | None) -> None:
    """Make a new collection from a backup."""
    options.on_this_machine()
    with open_session(None, at_index=True) as session:
        request = BackupRequest(collection=names.collection_name(collection) if collection else "", path=file)
        restored = MaintenanceServiceStub(session.client.channel).Restore(request)
        if restored.HasField("job"):
            follow(session, restored.job)
        name = names.own_name(restored.collection.name)
        say(f'Restored "{name}", with {session.client.get_collection(name).item_count:,} items.')


def _collection_in(file: Path) -> str | None:
    try:
        with ZipFile(file) as archive:
            return str(json.loads(archive.read("manifest.json"))["name"])
    except OSError, BadZipFile, KeyError, ValueError, TypeError:
        return None
