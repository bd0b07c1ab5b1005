"""crosslens suggest and related"""

import click

from crosslens.as_json import to_json
from crosslens.v1.search_pb2 import ListRelatedTermsResponse, SuggestResponse
from crosslens_cli.arguments import options, query_options
from crosslens_cli.session import open_session
from crosslens_cli.terminal import say, show_table


@click.command()
@click.argument("text")
@query_options.filter_
@click.option("--limit", type=int, default=8, show_default=True, metavar="N")
@options.collection
@options.as_json
@options.server
def suggest(text: str, filter: str, limit: int, collection: str, as_json: bool, server: str | None) -> None:
    """Complete a query from the collection's words."""
    with open_session(server) as session:
        found = session.client.collection(collection).suggest(text, filter=filter, limit=limit)
        if as_json:
            click.echo(to_json(SuggestResponse(suggestions=found)))
        elif found:
            show_table((suggestion,) for suggestion in found)
        else:
            say("No item has words that go on from there.")


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--signal", default="", metavar="NAME", help="The visual signal to compare by, in place of semantic.")
@click.option("--limit", type=int, default=10, show_default=True, metavar="N")
@options.collection
@options.as_json
@options.server
def related(text: tuple[str, ...], signal: str, limit: int, collection: str, as_json: bool, server: str | None) -> None:
    """List the terms whose items look like those of TEXT."""
    with open_session(server) as session:
        found = session.client.collection(collection).related_terms(" ".join(text), signal=signal, limit=limit)
        if as_json:
            click.echo(to_json(ListRelatedTermsResponse(terms=found)))
        elif found:
            show_table((f"{each.similarity:5.2f}", each.term) for each in found)
        else:
            say("Too few items have that term and a picture.")
