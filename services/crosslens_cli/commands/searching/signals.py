"""crosslens signals"""

from itertools import batched, groupby
from typing import Any, TextIO

import click

from crosslens import names
from crosslens.as_json import to_json
from crosslens.errors import CrosslensError
from crosslens.methods.steps import normal_name
from crosslens.signals.descriptions import methods
from crosslens.v1.signals_pb2 import ListMethodsResponse, ListSignalsResponse, ListTopicsResponse, Signal
from crosslens_cli.arguments import options
from crosslens_cli.arguments.json_lines import read_lines
from crosslens_cli.following import exit_after, run_job
from crosslens_cli.session import open_session
from crosslens_cli.terminal import say, show, show_table, state_name

_VECTORS_AT_ONCE = 500

_name = click.argument("name", callback=lambda _context, _parameter, value: normal_name(value))


@click.group(invoke_without_command=True)
@click.option("-c", "--collection", metavar="NAME", help="List this collection's signals instead.")
@options.as_json
@options.server
@click.pass_context
def signals(context: click.Context, collection: str | None, as_json: bool, server: str | None) -> None:
    """List the signals, with what each is good for and what it costs.

    \b
      crosslens signals add vlad
      crosslens signals add tiny vlad pq:64
      crosslens search --image a.jpg --signals semantic,vlad
    """
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {k: v for k, v in context.params.items() if v}}
    elif collection:
        context.invoke(list_, collection=collection, as_json=as_json, server=server)
    elif as_json:
        click.echo(to_json(methods()))
    else:
        rows = [(each.name + " *" * each.trained, each.cost, each.good_for) for each in methods().presets]
        show_table([("signal", "cost for each item", "good for"), *rows])
        say("* Trained on a sample of the collection. Add one with: crosslens signals add NAME")


@signals.command()
@options.as_json
def stages(as_json: bool) -> None:
    """List the stages that a signal can be made of."""
    found = methods().stages
    if as_json:
        click.echo(to_json(ListMethodsResponse(stages=found)))
        return
    order = list(dict.fromkeys(stage.group for stage in found))
    for group, members in groupby(sorted(found, key=lambda stage: order.index(stage.group)), lambda stage: stage.group):
        show(group)
        show_table(
            ("", ":".join([s.name, *s.parameters]), ", ".join(map(" > ".join, sorted(s.gives.items()))), s.summary)
            for s in members
        )


@signals.command("list")
@options.collection
@options.as_json
@options.server
def list_(collection: str, as_json: bool, server: str | None) -> None:
    """List a collection's signals, and where each stands."""
    with open_session(server) as session:
        found = session.client.collection(collection).signals.list()
    if as_json:
        click.echo(to_json(ListSignalsResponse(signals=found)))
        return
    show_table([("signal", "version", "state", "stages"), *map(_row, found)])
    for each in found:
        if each.problem:
            say(f"{names.own_name(each.name)}: {each.problem}")


@signals.command()
@_name
@click.argument("stages", nargs=-1, metavar="[STAGE]...")
@options.collection
@options.as_json
@options.server
def add(name: str, stages: tuple[str, ...], collection: str, as_json: bool, server: str | None) -> None:
    """Add a signal to a collection, train it, and give every item its vectors.

    With stages, NAME is yours to choose. They may begin with a signal, as in: add tiny vlad pq:64
    """
    exit_after(
        run_job(server, lambda client: client.collection(collection).signals.add(name, " ".join(stages)), as_json)
    )


@signals.command()
@_name
@options.collection
@options.as_json
@options.server
def train(name: str, collection: str, as_json: bool, server: str | None) -> None:
    """Train a signal again, on the items that are there now. Searches use the old version until it is done."""
    exit_after(run_job(server, lambda client: client.collection(collection).signals.train(name), as_json))


@signals.command()
@_name
@options.collection
@options.server
def remove(name: str, collection: str, server: str | None) -> None:
    """Remove a signal and its vectors from a collection."""
    with open_session(server) as session:
        session.client.collection(collection).signals.remove(name)
        left = session.client.get_collection(collection).signals
    say(f'Removed "{name}". Searches now go by {", ".join(left) or "nothing"}; signals add {name} brings it back.')


@signals.command()
@click.argument("name", default="topics")
@options.collection
@options.as_json
@options.server
def topics(name: str, collection: str, as_json: bool, server: str | None) -> None:
    """List the topics that a signal has found in a collection's texts."""
    with open_session(server) as session:
        found = session.client.collection(collection).signals.topics(name)
    if as_json:
        click.echo(to_json(ListTopicsResponse(topics=found)))
    else:
        show_table((f"{topic.share:5.1%}", " ".join(topic.words)) for topic in found)


@signals.command("import")
@_name
@click.argument("file", type=options.TEXT_FILE)
@options.collection
@options.server
def import_(name: str, file: TextIO, collection: str, server: str | None) -> None:
    """Give items vectors of your own, as the signal NAME.

    Each line of FILE is like {"id": "42", "vector": [0.1, 0.7]}.
    """
    rows, count = read_lines(file, _vector_row, '{"id": "42", "vector": [0.1, 0.7]}'), 0
    with open_session(server) as session:
        session.start_working()
        for batch in batched(rows, _VECTORS_AT_ONCE):
            some = {item: {name: vector} for item, vector in batch}
            try:
                count += len(session.client.collection(collection).set_vectors(some))
            except CrosslensError:
                say(f"Only the first {count:,} vectors of {file.name} were imported.")
                raise
    say(f'{count:,} items have a vector "{name}".')


def _vector_row(row: Any) -> tuple[str, list[float]]:
    return str(row["id"]), [float(each) for each in row["vector"]]


def _row(signal: Signal) -> tuple[str, int, str, str]:
    return names.own_name(signal.name), signal.version, state_name(signal), " ".join(signal.stages)
