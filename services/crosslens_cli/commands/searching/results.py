"""What a search found, as a person reads it."""

from collections.abc import Iterator
from datetime import timedelta

from crosslens import names
from crosslens.client import Client
from crosslens.fields import from_struct
from crosslens.v1.search_pb2 import Hit, SearchResponse
from crosslens_cli.terminal import label, say, show, show_table

_FACET_VALUES_SHOWN = 12
_BOXES_SHOWN = 3


def show_results(client: Client, collection: str, found: SearchResponse, *, only_confident: bool) -> None:
    for lack in found.omissions:
        of_clause = f" for the {lack.clause}" if lack.clause else ""
        say(f"Warning: searched without {', '.join(lack.signals)}{of_clause}, since {lack.reason}.")
    if found.corrected_text:
        say(f'Searched for "{found.corrected_text}".')
    if found.hits:
        show_table([("score", "id", "item"), *(row for hit in found.hits for row in _rows(hit))])
    else:
        say(_why_nothing(client, collection, only_confident))
    _show_summary(found)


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


def _why_nothing(client: Client, collection: str, only_confident: bool) -> str:
    if client.get_collection(collection).item_count:
        advice = " for certain. Without --sort and --confident, the nearest items are listed" if only_confident else ""
        return f"Nothing matches{advice}."
    others = [names.own_name(each.name) for each in client.list_collections() if each.item_count]
    way_out = f"pick another with -c: {', '.join(others)}" if others else "fill it with: crosslens ingest FOLDER"
    return f'The collection "{collection}" is empty; {way_out}'
