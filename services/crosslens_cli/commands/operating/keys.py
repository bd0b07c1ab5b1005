"""crosslens keys"""

from collections.abc import Iterator, Sequence
from itertools import product

import click

from crosslens import names
from crosslens.as_json import to_json
from crosslens.client import Client
from crosslens.errors import CrosslensError, InvalidArgumentError
from crosslens.filters.scanner import spell
from crosslens.v1.keys_pb2 import Key, ListKeysResponse
from crosslens_cli.arguments import options
from crosslens_cli.following import follow
from crosslens_cli.session import open_session
from crosslens_cli.terminal import enum_word, local_time, say, show, show_table


@click.group()
def keys() -> None:
    """Create, list and delete API keys."""


def _field_names(_context: click.Context, _parameter: click.Parameter, value: str | None) -> list[str]:
    fields = [name.strip() for name in (value or "").split(",") if name.strip()]
    if value is not None and not fields:
        raise click.BadParameter("name at least one field, or leave the option out to show all")
    return fields


@keys.command()
@click.argument("name")
@click.option("--role", type=click.Choice(["search", "admin"]), default="search", show_default=True)
@click.option("-c", "--collection", multiple=True, metavar="NAME", help="Only for this collection. Repeatable.")
@click.option("--fields", metavar="A,B", callback=_field_names, help="The only fields that it sees and may name.")
@click.option("--filter", "forced", default="", metavar="FILTER", help="It sees only the items that pass this.")
@click.option("--origin", multiple=True, metavar="URL", help="A site whose pages may use it. Repeatable.")
@click.option("--rate", type=click.IntRange(1, 10**9), metavar="CALLS", help="The most calls in a minute.")
@options.as_json
@options.server
def create(
    name: str,
    role: str,
    collection: tuple[str, ...],
    fields: list[str],
    forced: str,
    origin: tuple[str, ...],
    rate: int | None,
    as_json: bool,
    server: str | None,
) -> None:
    """Create a key, and print its secret. Only a hash of the secret is kept."""
    with open_session(server) as session:
        earlier = {job.name for job in session.client.list_jobs()} if fields else set()
        key = session.client.create_key(
            name,
            admin=role == "admin",
            collections=collection,
            fields=fields,
            filter=forced,
            origins=origin,
            calls_per_minute=rate or 0,
        )
        if as_json:
            click.echo(to_json(key))
        else:
            say(f'Created the {role} key "{name}" for {_collections(key)}. Its secret is shown only now:')
            show(key.secret)
        for doubt in _unknown_fields(session.client, collection, fields, forced):
            say(f"Warning: {doubt}")
        for job in [job for job in session.client.list_jobs() if job.name not in earlier] if fields else ():
            if not job.done:
                say(f"Indexing the words of those fields in {names.own_name(job.collection)}.")
                follow(session, job)


@keys.command("list")
@options.as_json
@options.server
def list_(as_json: bool, server: str | None) -> None:
    """List the keys."""
    with open_session(server) as session:
        found = list(session.client.list_keys())
        if as_json:
            click.echo(to_json(ListKeysResponse(keys=found)))
        else:
            show_table([("name", "role", "for", "created", "limits"), *map(_row, found)])


@keys.command()
@click.argument("name")
@options.server
def delete(name: str, server: str | None) -> None:
    """Delete a key. A running server refuses it within a second."""
    with open_session(server) as session:
        session.client.delete_key(name)
        say(f'Deleted "{name}".')


def _unknown_fields(client: Client, collections: Sequence[str], fields: Sequence[str], forced: str) -> Iterator[str]:
    """A key may be made before its items are there, so these are no errors."""
    for name, condition in product(collections, filter(None, [forced, *(f"{spell((each,))}:*" for each in fields)])):
        try:
            client.collection(name).search(filter=condition, limit=1)
        except InvalidArgumentError as error:
            yield f'in "{name}", {error.reason}'
        except CrosslensError:
            continue


def _row(key: Key) -> tuple[str, ...]:
    role = enum_word(key, "role")
    limits = {
        "fields": ",".join(key.fields),
        "filter": key.filter,
        "origins": ",".join(key.origins),
        "calls a minute": key.calls_per_minute,
    }
    listed = "; ".join(f"{name} {value}" for name, value in limits.items() if value)
    return names.own_name(key.name), role, _collections(key), local_time(key.create_time), listed


def _collections(key: Key) -> str:
    return ",".join(names.own_name(name) for name in key.collections) or "all collections"
