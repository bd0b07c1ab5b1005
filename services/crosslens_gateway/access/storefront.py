"""Searches and pictures, within a key's fields and filter. An item that fails the filter seems not to exist."""

from collections.abc import Sequence
from typing import Any

from crosslens import filters, names
from crosslens.errors import InvalidArgumentError, NotFoundError, PermissionDeniedError
from crosslens.internal.v1.ledger_pb2 import GetSettingsRequest
from crosslens.internal.v1.points_pb2 import MatchingRequest
from crosslens.v1.items_pb2 import GetPictureRequest
from crosslens.v1.search_pb2 import SearchRequest, SearchResponse
from crosslens_gateway.access import page_tokens
from crosslens_gateway.access.calls import Call
from crosslens_gateway.access.fields import named_fields, trim
from crosslens_gateway.access.scope import check_collection
from crosslens_gateway.search.pages import hash_of_query


def search(call: Call, request: SearchRequest) -> Any:
    key = call.key
    if not key.name:
        return call.answer(request)
    check_collection(key, request.collection, "collection")
    request.page_token = page_tokens.verify(request.page_token, key)
    response = _limited_search(call, request) if key.fields or key.filter else call.answer(request)
    response.next_page_token = page_tokens.sign(response.next_page_token, key)
    return response


def get_picture(call: Call, request: GetPictureRequest) -> Any:
    check_collection(call.key, request.name, "name")
    if call.key.filter:
        collection, item_id, number = names.parse_picture(request.name, "name")
        if not _passing(call, collection, [item_id]):
            raise NotFoundError(f'there is no picture {number} of an item "{item_id}"')
    return call.answer(request)


def _limited_search(call: Call, request: SearchRequest) -> SearchResponse:
    key = call.key
    hidden = named_fields(request).difference(key.fields)
    if key.fields and hidden:
        raise PermissionDeniedError(f'this key may name only the fields {", ".join(key.fields)}, not "{min(hidden)}"')
    try:
        response: SearchResponse = _filtered_search(call, request) if key.filter else call.answer(request)
    except InvalidArgumentError as error:
        if error.field != "filter":
            raise
        # The caller's own filter has parsed. What is said of it further in may name any field, or quote the key's.
        reason = "it or the key's own filter names a field that no item has, or together they are too large"
        raise InvalidArgumentError("filter", reason) from None
    if key.fields:
        trim(response, key.fields)
    return response


def _filtered_search(call: Call, request: SearchRequest) -> Any:
    if request.item and not _passing(call, request.collection, [names.check_item_id(request.item, "item")]):
        raise NotFoundError(f'there is no item "{request.item}"')
    if hash_of_query(request) or not request.page_token:
        request.filter = filters.both(call.key.filter, request.filter)
    response = call.answer(request)
    if request.page_token:  # Its list is up to ten minutes old, and an item may have been withdrawn since.
        passing = _passing(call, request.collection, [hit.id for hit in response.hits])
        for number in reversed(range(len(response.hits))):
            if response.hits[number].id not in passing:
                del response.hits[number]
    return response


def _passing(call: Call, collection: str, ids: Sequence[str]) -> set[str]:
    settings = call.context.peers.ledger.GetSettings(GetSettingsRequest(collection=collection))
    wanted = MatchingRequest(settings=settings, filter=call.key.filter, ids=ids)
    return set(call.context.peers.points.Matching(wanted).ids)
