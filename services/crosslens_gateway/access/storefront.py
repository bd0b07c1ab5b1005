"""Searches and pictures, within a key's fields and filter. An item that fails the filter seems not to exist."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from crosslens import filters, names
from crosslens.errors import InvalidArgumentError, NotFoundError, PermissionDeniedError
from crosslens.internal.v1.ledger_pb2 import GetSettingsRequest
from crosslens.internal.v1.points_pb2 import MatchingRequest, Selection
from crosslens.v1.items_pb2 import GetPictureRequest, GetRecordingRequest
from crosslens.v1.keys_pb2 import Key
from crosslens.v1.search_pb2 import ListRelatedTermsRequest, SearchRequest, SearchResponse, SuggestRequest
from crosslens_gateway.access import page_tokens
from crosslens_gateway.access.calls import Call
from crosslens_gateway.access.fields import is_visible, named_fields, trim
from crosslens_gateway.access.scope import check_collection
from crosslens_gateway.search.lists.pages import hash_of_query
from crosslens_gateway.search.queries.checks import check_request, clauses_of, fields_named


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


def get_recording(call: Call, request: GetRecordingRequest) -> Any:
    check_collection(call.key, request.parent, "parent")
    collection, item_id = names.parse_item(request.parent, "parent")
    if call.key.fields and "passage" not in call.key.fields:
        raise PermissionDeniedError('a recording gives away what is said, so this key needs the field "passage"')
    if call.key.filter and not _passing(call, collection, [item_id]):
        raise NotFoundError(f'there is no recording of an item "{item_id}"')
    return call.answer(request)


def suggest(call: Call, request: SuggestRequest) -> Any:
    key = call.key
    check_collection(key, request.collection, "collection")
    _check_visible(key, {*request.fields, *filters.fields_in(filters.parse(request.filter))})
    request.fields[:] = list(request.fields or key.fields)
    request.filter = filters.both(key.filter, request.filter)
    with _without_hints(key, ["filter"]):
        return call.answer(request)


def related_terms(call: Call, request: ListRelatedTermsRequest) -> Any:
    check_collection(call.key, request.collection, "collection")
    if call.key.fields or call.key.filter:
        raise PermissionDeniedError("related terms come from every item and field, and this key may see only some")
    return call.answer(request)


def _check_visible(key: Key, named: Iterable[str]) -> None:
    if key.fields and (hidden := [name for name in named if not is_visible(name, key.fields)]):
        raise PermissionDeniedError(f'this key may name only the fields {", ".join(key.fields)}, not "{min(hidden)}"')


@contextmanager
def _without_hints(key: Key, request_fields: Collection[str]) -> Iterator[None]:
    """What is said of a filter or a field further in may name any field, or quote the key's own filter."""
    try:
        yield
    except InvalidArgumentError as error:
        if error.field not in request_fields or not (key.fields or key.filter):
            raise
        reason = "it or the key's own filter names a field that no item has, or together they are too large"
        raise InvalidArgumentError(error.field, reason) from None


def _limited_search(call: Call, request: SearchRequest) -> SearchResponse:
    key = call.key
    if not request.page_token:
        check_request(request)
    _check_visible(key, named_fields(request))
    if key.fields and request.reweight:
        raise PermissionDeniedError("reweighting learns from the words of every field, and this key may see only some")
    with _without_hints(key, ["filter", "base_filter", *fields_named(request).values()]):
        response: SearchResponse = _filtered_search(call, request) if key.filter else call.answer(request)
    response.ClearField("corrected_text")  # It may be a word of a hidden item or field.
    if key.fields:
        trim(response, key.fields)
    return response


def _filtered_search(call: Call, request: SearchRequest) -> Any:
    items = [clause.item for clause in clauses_of(request).values() if clause.item]
    items += [*request.relevant, *request.irrelevant]
    if missing := set(items) - _passing(call, request.collection, items) if items else None:
        raise NotFoundError(f'there is no item "{min(missing)}"')
    if hash_of_query(request) or not request.page_token:
        request.base_filter = filters.both(call.key.filter, request.base_filter)
    response = call.answer(request)
    if request.page_token:  # Its list is up to ten minutes old, and an item may have been withdrawn since.
        passing = _passing(call, request.collection, [hit.id for hit in response.hits])
        for number in reversed(range(len(response.hits))):
            if response.hits[number].id not in passing:
                del response.hits[number]
    return response


def _passing(call: Call, collection: str, ids: Sequence[str]) -> set[str]:
    settings = call.context.peers.ledger.GetSettings(GetSettingsRequest(collection=collection))
    wanted = MatchingRequest(settings=settings, selection=Selection(filter=call.key.filter), ids=ids)
    return set(call.context.peers.points.Matching(wanted).ids)
