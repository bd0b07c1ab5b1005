"""Keeps each search's list for a while, under its page tokens."""

import secrets
import threading
from dataclasses import dataclass, field

import xxhash
from cachetools import TTLCache

from crosslens import paging
from crosslens.errors import InvalidArgumentError
from crosslens.v1.search_pb2 import SearchRequest
from crosslens_gateway.search.lists.results import Results

_SECONDS = 600
_HITS_KEPT = 100_000
_NOT_QUERY = ("collection", "page_size", "page_token", "count", "facets")


@dataclass(frozen=True)
class Listing:
    results: Results
    collection: str
    asked: bytes
    """The hash of the query that it answers."""
    key: str = field(default_factory=lambda: secrets.token_hex(12))


def hash_of_query(request: SearchRequest) -> bytes:
    query = SearchRequest(
        **{field.name: value for field, value in request.ListFields() if field.name not in _NOT_QUERY}
    )
    return xxhash.xxh3_128_digest(query.SerializeToString(deterministic=True)) if query.ByteSize() else b""


class Pages:
    def __init__(self) -> None:
        self._listings: TTLCache[str, Listing] = TTLCache(
            _HITS_KEPT, _SECONDS, getsizeof=lambda kept: len(kept.results)
        )
        self._lock = threading.Lock()

    def token(self, listing: Listing, offset: int) -> str:
        with self._lock:
            self._listings[listing.key] = listing
        return f"{listing.key}.{paging.to_token(offset)}"

    def resume(self, request: SearchRequest) -> tuple[Listing, int]:
        key, _, offset = request.page_token.partition(".")
        with self._lock:
            listing = self._listings.get(key)
        if listing is None:
            raise InvalidArgumentError("page_token", "it has expired or is not a search's; search again without it")
        if listing.collection != request.collection or hash_of_query(request) not in (listing.asked, b""):
            raise InvalidArgumentError("page_token", "it belongs to another query; leave it out to start a new one")
        return listing, paging.from_token(offset, 0)
