"""The public search method."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from grpc import ServicerContext

from crosslens import names, paging
from crosslens.internal.v1.index_pb2 import ReadRecordsRequest
from crosslens.v1.search_pb2 import Hit, Part, SearchRequest, SearchResponse
from crosslens.v1.search_pb2_grpc import SearchServiceServicer
from crosslens.wiring.peers import Peers
from crosslens_gateway.search.fusion import Ranked
from crosslens_gateway.search.pages import Listing, Pages, hash_of_query
from crosslens_gateway.search.query import build_query
from crosslens_gateway.search.results import Results


class SearchServicer(SearchServiceServicer):
    def __init__(self, peers: Peers) -> None:
        self._peers, self._pages = peers, Pages()
        self._pool = ThreadPoolExecutor(32, thread_name_prefix="clauses")

    def Search(self, request: SearchRequest, context: ServicerContext) -> SearchResponse:
        size = paging.page_size(request.page_size)
        listing, offset = self._pages.resume(request) if request.page_token else (self._begin(request), 0)
        response = SearchResponse()
        # Items that were deleted since the list was made are passed over.
        while (missing := size - len(response.hits)) and (ranked := listing.results.between(offset, offset + missing)):
            response.hits.extend(self._hits(listing, ranked))
            offset += len(ranked)
        if listing.results.between(offset, offset + 1):
            response.next_page_token = self._pages.token(listing, offset)
        return response

    def _begin(self, request: SearchRequest) -> Listing:
        results = Results(self._peers.ranking, build_query(self._peers, self._pool, request))
        return Listing(results, request.collection, hash_of_query(request))

    def _hits(self, listing: Listing, ranked: Sequence[Ranked]) -> Iterator[Hit]:
        wanted = ReadRecordsRequest(collection_id=listing.results.query.settings.id, ids=[each.id for each in ranked])
        records = {record.id: record for record in self._peers.ledger.ReadRecords(wanted).records}
        for each in ranked:
            if each.id in records:
                picture = names.picture_name(listing.collection, each.id, each.picture) if each.picture >= 0 else ""
                fields, part = records[each.id].fields, Part(picture=picture)
                yield Hit(id=each.id, score=each.score, fields=fields, signals=each.signals, part=part)
