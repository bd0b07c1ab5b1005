"""Where a search's request and response hold fields. Whatever is added to either must be accounted for here."""

from collections.abc import Collection, Sequence

from crosslens import filters
from crosslens.v1.keys_pb2 import Key
from crosslens.v1.search_pb2 import SearchRequest, SearchResponse
from crosslens_gateway.search.queries.checks import fields_named


def named_fields(request: SearchRequest) -> set[str]:
    in_filters = (filters.fields_in(filters.parse(text)) for text in (request.filter, request.base_filter))
    return set(fields_named(request)).union(*in_filters)


def visible_to(caller: object) -> Sequence[str]:
    """The fields that a servicer's caller is limited to. Only a call through the policy has a key."""
    return caller.fields if isinstance(caller, Key) else ()


def is_visible(name: str, visible: Collection[str]) -> bool:
    """A name with dots leads into a field."""
    return name.partition(".")[0] in visible


def trim(response: SearchResponse, visible: Collection[str]) -> None:
    for hit in response.hits:
        if hit.HasField("explanation"):
            hit.explanation.ClearField("words")
        for name in set(hit.fields.fields).difference(visible):
            del hit.fields.fields[name]
        if "passage" not in visible:
            hit.part.ClearField("passage")
