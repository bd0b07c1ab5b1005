"""crosslens items"""

import click

from crosslens.as_json import to_json
from crosslens.fields import from_struct
from crosslens.v1.items_pb2 import ListItemsResponse
from crosslens_cli.arguments import options
from crosslens_cli.following import exit_after, run_job
from crosslens_cli.session import open_session
from crosslens_cli.terminal import label, say, show_table, state_name


@click.group()
def items() -> None:
    """List, inspect, retry and delete a collection's items."""


@items.command("list")
@click.option("--failed", is_flag=True, help="Only those in which something could not be read, and why.")
@options.collection
@options.as_json
@options.server
def list_(failed: bool, collection: str, as_json: bool, server: str | None) -> None:
    """List the items by id."""
    with open_session(server) as session:
        found = session.client.collection(collection).items(failed=failed)
        if as_json:
            click.echo(to_json(ListItemsResponse(items=found)))
        elif failed:
            show_table([("id", "state", "errors"), *((i.id, state_name(i), "; ".join(i.errors)) for i in found)])
        else:
            rows = [(item.id, state_name(item), label(from_struct(item.fields))) for item in found]
            show_table([("id", "state", "item"), *rows])


@items.command()
@click.argument("id")
@options.collection
@options.as_json
@options.server
def show(id: str, collection: str, as_json: bool, server: str | None) -> None:
    """Describe an item."""
    with open_session(server) as session:
        item = session.client.collection(collection).get(id)
        if as_json:
            click.echo(to_json(item))
            return
        show_table(
            [
                ("id", item.id),
                ("state", state_name(item)),
                *from_struct(item.fields).items(),
                *(("picture", picture.path or picture.url or "uploaded") for picture in item.pictures),
                *(("error", error) for error in item.errors),
            ]
        )


@items.command()
@options.collection
@options.as_json
@options.server
def retry(collection: str, as_json: bool, server: str | None) -> None:
    """Try again the items in which something could not be read."""
    exit_after(run_job(server, lambda client: client.collection(collection).retry_failed(), as_json))


@items.command()
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@options.collection
@options.server
def delete(ids: tuple[str, ...], collection: str, server: str | None) -> None:
    """Delete items. Their files are not touched."""
    with open_session(server) as session:
        session.client.collection(collection).delete_many(ids)
        say(f"Deleted {len(set(ids)):,}.")
