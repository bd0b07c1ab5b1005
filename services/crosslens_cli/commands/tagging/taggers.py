"""crosslens fill, tag, cluster and taggers"""

from collections.abc import Callable
from typing import TextIO

import click

from crosslens import names
from crosslens.as_json import to_json
from crosslens.client.taggers import TaggersClient
from crosslens.methods.classifiers import CLASSIFIER_NAMES
from crosslens.v1.jobs_pb2 import Job
from crosslens.v1.taggers_pb2 import ListTaggersResponse, Tagger
from crosslens_cli.arguments import options
from crosslens_cli.commands.tagging.lessons import finish, show_lesson
from crosslens_cli.session import open_session
from crosslens_cli.terminal import enum_word, say, show_table

_min_confidence = click.option(
    "--min-confidence", type=float, default=0, metavar="0..1", help="Leave out what is less sure."
)


@click.command()
@click.argument("field")
@click.option(
    "--classifier",
    default="",
    metavar="NAME",
    help=f"One of {', '.join(CLASSIFIER_NAMES)}, in place of the best by cross-validation.",
)
@_min_confidence
@options.learning_signals
@options.collection
@options.as_json
@options.server
def fill(
    field: str,
    classifier: str,
    min_confidence: float,
    signals: list[str],
    collection: str,
    as_json: bool,
    server: str | None,
) -> None:
    """Fill FIELD in the items that lack it, by learning from those that have it.

    Items that arrive later are filled too. Nothing that you gave is overwritten.
    """
    _learn(
        server,
        collection,
        field,
        as_json,
        lambda taggers: taggers.fill(
            field, classifier=classifier.lower(), signals=signals, min_confidence=min_confidence
        ),
    )


@click.command()
@click.argument("words", nargs=-1)
@click.option("--from", "file", type=options.TEXT_FILE, help="A file with a word or phrase on each line.")
@click.option(
    "--neighbours", is_flag=True, help="In place of words, take the values that similar items have in the field."
)
@click.option("--field", default="tags", show_default=True, metavar="NAME")
@_min_confidence
@options.collection
@options.as_json
@options.server
def tag(
    words: tuple[str, ...],
    file: TextIO | None,
    neighbours: bool,
    field: str,
    min_confidence: float,
    collection: str,
    as_json: bool,
    server: str | None,
) -> None:
    """Tag the items with those of WORDS that they show, with no training.

    \b
      crosslens tag beach mountain "birthday party"
      crosslens tag --neighbours --field keywords
    """
    listed = [word for text in (*words, *(file or ())) for word in text.split(",")]
    if bool(listed) == neighbours:
        raise click.UsageError("give either some words or --neighbours")

    def start(taggers: TaggersClient) -> Job:
        if neighbours:
            return taggers.by_neighbours(field, min_confidence=min_confidence)
        return taggers.by_words(listed, field=field, min_confidence=min_confidence)

    _learn(server, collection, field, as_json, start)


@click.command()
@click.option("--count", type=int, default=0, metavar="N", help="How many clusters, in place of what suits the size.")
@click.option("--field", default="cluster", show_default=True, metavar="NAME")
@options.learning_signals
@options.collection
@options.as_json
@options.server
def cluster(count: int, field: str, signals: list[str], collection: str, as_json: bool, server: str | None) -> None:
    """Group the items by their pictures and words, and name each group."""
    _learn(server, collection, field, as_json, lambda taggers: taggers.cluster(count, field=field, signals=signals))


@click.group()
def taggers() -> None:
    """List and remove what fill, tag and cluster have made."""


@taggers.command("list")
@options.collection
@options.as_json
@options.server
def list_(collection: str, as_json: bool, server: str | None) -> None:
    """List the fields that items are given."""
    with open_session(server) as session:
        found = session.client.collection(collection).taggers.list()
    if as_json:
        click.echo(to_json(ListTaggersResponse(taggers=found)))
    else:
        show_table([("field", "by", "tagged"), *map(_row, found)])


@taggers.command()
@click.argument("field")
@options.collection
@options.server
def remove(field: str, collection: str, server: str | None) -> None:
    """Take back the values that items were given in FIELD. Your own stay."""
    with open_session(server) as session:
        finish(session, session.client.collection(collection).taggers.remove(field))
    say(f'Removed what was inferred of "{field}".')


def _learn(
    server: str | None, collection: str, field: str, as_json: bool, start: Callable[[TaggersClient], Job]
) -> None:
    with open_session(server) as session:
        client = session.client.collection(collection).taggers
        finish(session, start(client), as_json)
        [tagger] = (each for each in client.list() if names.own_name(each.name) == field)
    if as_json:
        click.echo(to_json(tagger))
        return
    show_lesson(tagger.lesson)
    if not tagger.lesson.tagged:
        say(f'No item was given "{field}". Those that have it already are left as they are.')


def _row(tagger: Tagger) -> tuple[str, str, str]:
    return names.own_name(tagger.name), enum_word(tagger, "method"), f"{tagger.lesson.tagged:,}"
