"""Where a search's request and response hold fields. Whatever is added to either must be accounted for here."""

from collections.abc import Collection

from crosslens import filters
from crosslens.v1.search_pb2 import SearchRequest, SearchResponse


def named_fields(request: SearchRequest) -> set[str]:
    return filters.fields_in(filters.parse(request.filter))


def trim(response: SearchResponse, visible: Collection[str]) -> None:
    for hit in response.hits:
        for name in set(hit.fields.fields).difference(visible):
            del hit.fields.fields[name]
        if "passage" not in visible:
            hit.part.ClearField("passage")
