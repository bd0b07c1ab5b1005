"""crosslens search, suggest and related"""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import click

from crosslens import limits
from crosslens.as_json import to_json
from crosslens.client import Client
from crosslens.fields import from_struct
from crosslens.v1.search_pb2 import Clause, Hit, ListRelatedTermsResponse, SearchResponse, SuggestResponse
from crosslens_cli import options, query_options
from crosslens_cli.options import several
from crosslens_cli.session import open_session
from crosslens_cli.terminal import label, say, show, show_table

_FACET_VALUES_SHOWN = 12
_BOXES_SHOWN = 3
_USUAL_DIVERSITY = 0.5

_filter = click.option(
    "--filter", default="", metavar="EXPR", help="Only items that match, as in 'colour:red AND price:<50'."
)


@click.command()
@click.argument("text", nargs=-1)
@several("--image", "images", "FILE", query_options.picture_clause, "Search by this picture.")
@several("--clip", "clips", "FILE", query_options.clip_clause, "Search by this video or sound file.")
@click.option(
    "--box", callback=query_options.box, metavar="X,Y,W,H", help="Only this part of the picture or item, in fractions."
)
@several("--item", "items", "ID", str, "Search by a stored item, and leave it out.")
@click.option(
    "--colour", "--color", default="", metavar="PALETTE", help="Search by colours: navy, or '#c33 70%, white'."
)
@several("--not", "against", "TEXT", lambda text: Clause(text=text, weight=-1), "Count this against a hit.")
@several(
    "--clause", "clauses", "KIND:WEIGHT:VALUE", query_options.weighted_clause, "A weighted text, image, item or colour."
)
@several(
    "--vector", "vectors", "NAME=FILE", query_options.named_vector, "Search by a vector of your own, as a JSON list."
)
@several("--right", "relevant", "ID", str, "Mark this hit right, so that those like it rise.")
@several("--wrong", "irrelevant", "ID", str, "Mark this hit wrong, so that those like it sink.")
@_filter
@options.signals("Use only these signals.")
@several("--weight", "weights", "SIGNAL=N", query_options.named_number, "How much a signal counts, 1 being usual.")
@click.option("--reweight", is_flag=True, help="Stress in a picture or item what the text's terms look like.")
@click.option("--confident", "confident_only", is_flag=True, help="Only the confident hits.")
@click.option("--count", is_flag=True, help="Count the confident hits.")
@several("--facet", "facets", "FIELD", str, "Count this field's values among the confident hits.")
@click.option(
    "--sort", "order_by", default="", metavar="FIELD", help="The confident hits by a field, as in 'date desc'."
)
@click.option("--group-by", default="", metavar="FIELD", help="One hit for each value of a field.")
@click.option("--collapse-copies", is_flag=True, help="One hit for identical files.")
@click.option("--diversity", type=float, metavar="0..1", help="Prefer hits that differ from each other.")
@click.option("--diversify-by", default="", metavar="SIGNAL", help="What hits should differ in, such as topics.")
@several("--boost", "boosts", "EXPR^N", query_options.boost, "Raise by a field or a filter: rating, 'brand:acme^2'.")
@several("--pin", "pinned", "ID", str, "Put this item first.")
@several("--hide", "hidden", "ID", str, "Leave this item out.")
@click.option("--explain", is_flag=True, help="Show each signal's share, and the words matched.")
@click.option("--limit", type=click.IntRange(1, limits.SEARCH_DEPTH), default=20, show_default=True, metavar="N")
@options.collection
@options.as_json
@options.server
def search(text: tuple[str, ...], collection: str, as_json: bool, server: str | None, **query: Any) -> None:
    """Find items by words, by a picture, by a stored item, or by several of these together.

    With only --filter, list the items that match it. A ? marks a hit that is only the nearest there is.
    """
    images, items = query.pop("images"), query.pop("items")
    query |= {
        "image": images[0].image if images else b"",
        "item": items[0] if items else "",
        "weights": dict(query["weights"]),
        "vectors": dict(query["vectors"]),
    }
    if query["diversify_by"] and query["diversity"] is None:
        query["diversity"] = _USUAL_DIVERSITY
    query["clauses"] += [
        *images[1:],
        *(Clause(item=item) for item in items[1:]),
        *query.pop("clips"),
        *query.pop("against"),
    ]
    with open_session(server) as session:
        found = session.client.collection(collection).search(" ".join(text), **query)
        if as_json:
            click.echo(to_json(found))
            return
        for lack in found.omissions:
            of_clause = f" for the {lack.clause}" if lack.clause else ""
            say(f"Warning: searched without {', '.join(lack.signals)}{of_clause}, since {lack.reason}.")
        if found.corrected_text:
            say(f'Searched for "{found.corrected_text}".')
        if found.hits:
            show_table([("score", "id", "item"), *(row for hit in found.hits for row in _rows(hit))])
        else:
            say(_why_nothing(session.client, collection))
        _show_summary(found)


@click.command()
@click.argument("text")
@_filter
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


def _rows(hit: Hit) -> Iterator[tuple[str, str, str]]:
    more = f"  (and {len(hit.grouped):,} more)" if hit.grouped else ""
    if hit.part.HasField("start_seconds"):
        more = f"  at {timedelta(seconds=int(hit.part.start_seconds))}{more}"
    yield f"{hit.score:5.2f}{'' if hit.confident else ' ?'}", hit.id, label(from_struct(hit.fields)) + more
    if hit.part.passage:
        yield "", "", hit.part.passage
    for box in hit.part.boxes[:_BOXES_SHOWN]:
        yield "", "", f"{box.text or 'region'} at {box.x:.2f},{box.y:.2f},{box.width:.2f},{box.height:.2f}"
    if hit.HasField("explanation"):
        shares = " + ".join(f"{name} {share:.2f}" for name, share in sorted(hit.explanation.shares.items()))
        yield "", "", shares + (f"; has {', '.join(hit.explanation.words)}" if hit.explanation.words else "")


def _show_summary(found: SearchResponse) -> None:
    if found.HasField("total"):
        show(f"{found.total:,}{' or more' * found.total_is_least} confident")
    for facet in found.facets:
        values = [f"{each.value} ({each.count:,})" for each in facet.values[:_FACET_VALUES_SHOWN]]
        span = f"from {facet.min:.15g} to {facet.max:.15g}; " if facet.HasField("min") else ""
        show(f"{facet.field}: {span}{', '.join(values)}{', ...' * (len(facet.values) > len(values))}")


def _why_nothing(client: Client, collection: str) -> str:
    if client.get_collection(collection).item_count:
        return "Nothing matches."
    others = [each.name.removeprefix("collections/") for each in client.list_collections() if each.item_count]
    way_out = f"pick another with -c: {', '.join(others)}" if others else "fill it with: crosslens ingest FOLDER"
    return f'The collection "{collection}" is empty; {way_out}'
