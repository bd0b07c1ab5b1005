"""crosslens search"""

from typing import BinaryIO

import click

from crosslens import limits
from crosslens.as_json import to_json
from crosslens.client import Client
from crosslens.fields import from_struct
from crosslens_cli import options
from crosslens_cli.session import open_session
from crosslens_cli.terminal import label, say, show_table


@click.command()
@click.argument("text", nargs=-1)
@click.option("--image", type=click.File("rb"), metavar="FILE", help="Search by this picture.")
@click.option("--item", default="", metavar="ID", help="Search by a stored item, and leave it out.")
@click.option("--filter", default="", metavar="EXPR", help="Only items that match, as in 'colour:red AND price:<50'.")
@options.signals("Use only these signals.")
@click.option("--limit", type=click.IntRange(1, limits.SEARCH_DEPTH), default=20, show_default=True, metavar="N")
@options.collection
@options.as_json
@options.server
def search(
    text: tuple[str, ...],
    image: BinaryIO | None,
    item: str,
    filter: str,
    signals: list[str],
    limit: int,
    collection: str,
    as_json: bool,
    server: str | None,
) -> None:
    """Find items by words, by a picture, by a stored item, or by several of these together.

    With only --filter, list the items that match it.
    """
    picture = image.read(limits.REQUEST_BYTES + 1) if image else b""
    if image and not 0 < len(picture) <= limits.REQUEST_BYTES:
        problem = f"is larger than {limits.REQUEST_BYTES // limits.MEGABYTE} MB" if picture else "is empty"
        raise click.BadParameter(f"the file {problem}", param_hint="--image")
    with open_session(server) as session:
        target = session.client.collection(collection)
        found = target.search(" ".join(text), image=picture, item=item, filter=filter, signals=signals, limit=limit)
        if as_json:
            click.echo(to_json(found))
        elif found.hits:
            rows = [(f"{hit.score:5.2f}", hit.id, label(from_struct(hit.fields))) for hit in found.hits]
            show_table([("score", "id", "item"), *rows])
        else:
            say(_why_nothing(session.client, collection))


def _why_nothing(client: Client, collection: str) -> str:
    if client.get_collection(collection).item_count:
        return "Nothing matches."
    others = [each.name.removeprefix("collections/") for each in client.list_collections() if each.item_count]
    way_out = f"pick another with -c: {', '.join(others)}" if others else "fill it with: crosslens ingest FOLDER"
    return f'The collection "{collection}" is empty; {way_out}'
