"""Searches and pictures, within a key's fields and filter."""

from typing import Any

from crosslens.v1.items_pb2 import GetPictureRequest
from crosslens.v1.search_pb2 import SearchRequest, SearchResponse
from crosslens_gateway.access import page_tokens
from crosslens_gateway.access.calls import Call
from crosslens_gateway.access.scope import check_collection


def search(call: Call, request: SearchRequest) -> SearchResponse:
    key = call.key
    check_collection(key, request.collection, "collection")
    if not key.name:
        return call.answer(request)
    request.page_token = page_tokens.verify(request.page_token, key)
    response: SearchResponse = call.answer(request)
    response.next_page_token = page_tokens.sign(response.next_page_token, key)
    return response


def get_picture(call: Call, request: GetPictureRequest) -> Any:
    check_collection(call.key, request.name, "name")
    return call.answer(request)
