"""crosslens search"""

from typing import Any

import click

from crosslens import limits
from crosslens.as_json import to_json
from crosslens.v1.search_pb2 import Clause
from crosslens_cli.arguments import options, query_options
from crosslens_cli.arguments.options import several
from crosslens_cli.commands.searching.results import show_results
from crosslens_cli.session import open_session

_USUAL_DIVERSITY = 0.5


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
@query_options.filter_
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
        else:
            only_confident = bool(text and (query["order_by"] or query["confident_only"]))
            show_results(session.client, collection, found, only_confident=only_confident)
