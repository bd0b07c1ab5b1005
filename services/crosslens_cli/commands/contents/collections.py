"""crosslens collections"""

import shlex
from collections.abc import Iterator
from typing import Any, TextIO

import click

from crosslens import names
from crosslens.as_json import to_json
from crosslens.v1.collections_pb2 import Collection, ListCollectionsResponse, Source, Tuning
from crosslens_cli.arguments import options
from crosslens_cli.arguments.query_options import named_number
from crosslens_cli.following import exit_after, follow, run_job
from crosslens_cli.session import open_session
from crosslens_cli.terminal import local_time, say, show_table


@click.group()
def collections() -> None:
    """List, inspect, create, tune and delete collections."""


@collections.command("list")
@options.as_json
@options.server
def list_(as_json: bool, server: str | None) -> None:
    """List the collections."""
    with open_session(server) as session:
        found = list(session.client.list_collections())
        if as_json:
            click.echo(to_json(ListCollectionsResponse(collections=found)))
        else:
            rows = [
                (names.own_name(each.name), f"{each.item_count:,}", ",".join(each.signals), each.model)
                for each in found
            ]
            show_table([("name", "items", "signals", "model"), *rows])


@collections.command()
@click.argument("name")
@options.as_json
@options.server
def show(name: str, as_json: bool, server: str | None) -> None:
    """Describe a collection."""
    with open_session(server) as session:
        _show(session.client.get_collection(name), as_json)


@collections.command()
@click.argument("name")
@click.option("--model", default="", help="A CLIP or SigLIP model's hub name or folder. Needs the transformers extra.")
@options.signals("Its signals, in place of semantic and words.")
@options.as_json
@options.server
def create(name: str, model: str, signals: list[str], as_json: bool, server: str | None) -> None:
    """Create a collection with its own model or signals. Ingesting creates one with the defaults."""
    with open_session(server) as session:
        _show(session.client.create_collection(name, model=model, signals=signals), as_json)


@collections.command("change-model")
@click.argument("name")
@click.argument("model")
@options.as_json
@options.server
def change_model(name: str, model: str, as_json: bool, server: str | None) -> None:
    """Move a collection to another model, while it is searched and written to. The model in use calls that off."""
    exit_after(run_job(server, lambda client: client.collection(name).change_model(model), as_json))


@collections.command()
@click.argument("name")
@options.yes
@options.server
def delete(name: str, yes: bool, server: str | None) -> None:
    """Delete a collection with its items and jobs. Its folders and catalogues are not touched."""
    with open_session(server) as session:
        count = session.client.get_collection(name).item_count
        if not yes:
            click.confirm(f'Delete "{name}" and its {count:,} items?', abort=True, err=True)
        session.client.delete_collection(name)
        say(f'Deleted "{name}".')


@collections.command()
@click.argument("name")
@options.several("--weight", "weights", "SIGNAL=N", named_number, "How much a signal counts, 1 being usual.")
@options.several("--field-weight", "field_weights", "FIELD=N", named_number, "How much a field's words count, or 0.")
@click.option("--language", help="The language to stem words by, such as german, or none.")
@click.option("--synonyms", type=options.TEXT_FILE, help="A file with a set on each line: sofa, couch.")
@click.option("--wordnet/--no-wordnet", default=None, help="Whether to use WordNet's synonyms.")
@click.option("--reset", is_flag=True, help="Go back to the defaults in all that is not given here.")
@options.as_json
@options.server
def tune(name: str, synonyms: TextIO | None, reset: bool, as_json: bool, server: str | None, **given: Any) -> None:
    """Set how a collection ranks. Each kind of option replaces what was set by it before."""
    values: dict[str, Any] = {
        key: dict(value) if isinstance(value, list) else value
        for key, value in given.items()
        if value not in (None, [])
    }
    if synonyms:
        values["synonyms"] = [line.strip() for line in synonyms if line.strip() and not line.startswith("#")]
    if "language" in values:
        values["language"] = values["language"].lower()
    with open_session(server) as session:
        replace = list(Tuning.DESCRIPTOR.fields_by_name if reset else values)
        if job := session.client.collection(name).tune(Tuning(**values), replace=replace).job:
            follow(session, session.client.get_job(job))
        _show(session.client.get_collection(name), as_json)


def _tuning(tuning: Tuning) -> Iterator[tuple[str, str]]:
    for title, weights in (("weights", tuning.weights), ("fields", tuning.field_weights)):
        if weights:
            yield title, ", ".join(f"{name}={weight:g}" for name, weight in sorted(weights.items()))
    if tuning.language:
        yield "language", tuning.language
    if tuning.synonyms:
        yield "synonyms", f"{len(tuning.synonyms):,} sets"
    if tuning.HasField("wordnet"):
        yield "wordnet", "on" if tuning.wordnet else "off"


def _show(collection: Collection, as_json: bool) -> None:
    if as_json:
        click.echo(to_json(collection))
        return
    show_table(
        [
            ("name", names.own_name(collection.name)),
            ("items", f"{collection.item_count:,}"),
            ("pending", f"{collection.pending_count:,}"),
            ("signals", ",".join(collection.signals)),
            *([("coming", ",".join(collection.coming_signals))] if collection.coming_signals else []),
            ("model", collection.model),
            *([("changing to", collection.coming_model)] if collection.coming_model else []),
            *_tuning(collection.tuning),
            ("created", local_time(collection.create_time)),
            *(("source", _describe(source)) for source in collection.sources),
        ]
    )


def _describe(source: Source) -> str:
    columns = (f"--column {shlex.quote(f'{role}={name}')}" for role, name in sorted(source.columns.items()))
    return " ".join([source.location, *(f"--exclude {shlex.quote(each)}" for each in source.exclude), *columns])
