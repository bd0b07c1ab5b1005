"""crosslens concepts"""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TextIO

import click

from crosslens import names
from crosslens.as_json import to_json
from crosslens.client.concepts import ConceptsClient
from crosslens.errors import NotFoundError
from crosslens.fields import from_struct
from crosslens.v1.concepts_pb2 import Concept, Label, ListConceptsResponse, ListQuestionsResponse
from crosslens_cli.arguments import options
from crosslens_cli.arguments.json_lines import read_lines
from crosslens_cli.arguments.options import several
from crosslens_cli.commands.tagging.lessons import finish, show_lesson
from crosslens_cli.session import Session, open_session
from crosslens_cli.terminal import label as item_label
from crosslens_cli.terminal import plain, say, show_table

_name = click.argument("name")
_text = click.option("--text", default="", help="What to search for at first, in place of the name.")
_ROUND = 3


@click.group()
def concepts() -> None:
    """Teach things such as "my dog" from a few labels.

    \b
      crosslens concepts teach "my dog"
      crosslens search --filter 'concepts:"my dog"'
    """


@concepts.command("list")
@options.collection
@options.as_json
@options.server
def list_(collection: str, as_json: bool, server: str | None) -> None:
    """List the concepts."""
    with open_session(server) as session:
        found = session.client.collection(collection).concepts.list()
    if as_json:
        click.echo(to_json(ListConceptsResponse(concepts=found)))
    else:
        _show(found)


@concepts.command()
@_name
@_text
@options.collection
@options.server
def teach(name: str, text: str, collection: str, server: str | None) -> None:
    """Answer questions about items, and save the concept at the end."""
    with open_session(server) as session:
        client = session.client.collection(collection).concepts
        say("y: it is, n: it is not, s: skip, q: save and quit. About 30 answers are enough.")
        _interview(client, name, text)
        _save(session, client, name, [], as_json=False)


@concepts.command()
@_name
@_text
@click.option("--limit", type=int, default=6, show_default=True, metavar="N")
@options.collection
@options.as_json
@options.server
def ask(name: str, text: str, limit: int, collection: str, as_json: bool, server: str | None) -> None:
    """List the items whose labels would teach the concept most."""
    with open_session(server) as session:
        hits = session.client.collection(collection).concepts.questions(name, text=text, limit=limit)
    if as_json:
        click.echo(to_json(ListQuestionsResponse(hits=hits)))
    else:
        show_table([("id", "item"), *((hit.id, item_label(from_struct(hit.fields))) for hit in hits)])


@concepts.command()
@_name
@several("--right", "right", "ID", str, "This item shows the concept.")
@several("--wrong", "wrong", "ID", str, "This item does not.")
@several("--forget", "forget", "ID", str, "Take this item's label away.")
@options.collection
@options.as_json
@options.server
def label(name: str, collection: str, as_json: bool, server: str | None, **ids: list[str]) -> None:
    """Label items. Their tags change when the concept is saved."""
    if not any(ids.values()):
        raise click.UsageError("name some items with --right, --wrong or --forget")
    with open_session(server) as session:
        concept = session.client.collection(collection).concepts.label(name, **ids)
    if as_json:
        click.echo(to_json(concept))
    else:
        _show([concept])


@concepts.command()
@_name
@options.learning_signals
@options.collection
@options.as_json
@options.server
def save(name: str, signals: list[str], collection: str, as_json: bool, server: str | None) -> None:
    """Learn the concept, and tag every item that shows it, now and on arrival."""
    with open_session(server) as session:
        _save(session, session.client.collection(collection).concepts, name, signals, as_json)


@concepts.command()
@click.argument("wanted", nargs=-1, metavar="[NAME]...")
@options.collection
@options.server
def export(wanted: tuple[str, ...], collection: str, server: str | None) -> None:
    """Print the labels of these concepts, or of all, as JSON lines."""
    with open_session(server) as session:
        client = session.client.collection(collection).concepts
        for name in wanted or [names.own_name(each.name) for each in client.list()]:
            if not (labels := client.labels(name)) and wanted:
                raise NotFoundError(f'there is no concept "{name}"')
            for each in labels:
                click.echo(json.dumps({"concept": name, "id": each.id, "right": each.right, "digest": each.digest}))


@concepts.command("import")
@click.argument("file", type=options.TEXT_FILE)
@options.collection
@options.server
def import_(file: TextIO, collection: str, server: str | None) -> None:
    """Add the labels that export printed. Save each concept afterwards."""
    labels = defaultdict(list)
    for name, each in read_lines(file, _label_row, '{"concept": "my dog", "id": "42", "right": true}'):
        labels[name].append(each)
    with open_session(server) as session:
        _show([session.client.collection(collection).concepts.set_labels(*entry) for entry in labels.items()])


@concepts.command()
@_name
@options.yes
@options.collection
@options.server
def delete(name: str, yes: bool, collection: str, server: str | None) -> None:
    """Delete a concept's labels and tags."""
    with open_session(server) as session:
        client = session.client.collection(collection).concepts
        if (count := len(client.labels(name))) and not yes:
            click.confirm(f'Delete "{plain(name)}" and its {count:,} labels?', abort=True, err=True)
        finish(session, client.delete(name))
    say(f'Deleted "{name}".')


def _interview(client: ConceptsClient, name: str, text: str) -> None:
    skipped: set[str] = set()
    while True:
        asked = client.questions(name, text=text, limit=min(_ROUND + len(skipped), 100))
        if not (hits := [hit for hit in asked if hit.id not in skipped][:_ROUND]):
            return
        for hit in hits:
            question = plain(item_label(from_struct(hit.fields)))
            answer = click.prompt(question, type=click.Choice("ynsq", case_sensitive=False), err=True)
            if answer == "q":
                return
            if answer == "s":
                skipped.add(hit.id)
            else:
                client.set_labels(name, [Label(id=hit.id, right=answer == "y")])


def _save(session: Session, client: ConceptsClient, name: str, signals: Sequence[str], as_json: bool) -> None:
    finish(session, client.save(name, signals=signals), as_json)
    [concept] = (each for each in client.list() if names.own_name(each.name) == names.concept_spelling(name))
    if as_json:
        click.echo(to_json(concept))
    else:
        show_lesson(concept.lesson)


def _label_row(row: Any) -> tuple[str, Label]:
    if not isinstance(row["right"], bool):
        raise TypeError
    return str(row["concept"]), Label(id=str(row.get("id", "")), right=row["right"], digest=row.get("digest"))


def _show(found: Sequence[Concept]) -> None:
    rows = (
        (
            names.own_name(each.name),
            each.right_count,
            each.wrong_count,
            f"{each.lesson.tagged:,}" if each.HasField("lesson") else "not saved",
        )
        for each in found
    )
    show_table([("concept", "right", "wrong", "tagged"), *rows])
