"""The public search method."""

from concurrent.futures import ThreadPoolExecutor

from grpc import ServicerContext

from crosslens import paging
from crosslens.priority import urgent
from crosslens.v1.search_pb2 import SearchRequest, SearchResponse
from crosslens.v1.search_pb2_grpc import SearchServiceServicer
from crosslens.wiring.service import Context
from crosslens_gateway.search.hits import hits_of
from crosslens_gateway.search.pages import Listing, Pages, hash_of_query
from crosslens_gateway.search.query import build_query
from crosslens_gateway.search.results import Results


class SearchServicer(SearchServiceServicer):
    def __init__(self, context: Context) -> None:
        self._context, self._peers, self._pages = context, context.peers, Pages()
        self._pool = ThreadPoolExecutor(32, thread_name_prefix="clauses")

    @urgent()
    def Search(self, request: SearchRequest, context: ServicerContext) -> SearchResponse:
        size = paging.page_size(request.page_size)
        listing, offset = self._pages.resume(request) if request.page_token else (self._begin(request), 0)
        response = SearchResponse()
        # Items that were deleted since the list was made are passed over.
        while (missing := size - len(response.hits)) and (ranked := listing.results.between(offset, offset + missing)):
            response.hits.extend(hits_of(self._context, listing, ranked))
            offset += len(ranked)
        if listing.results.between(offset, offset + 1):
            response.next_page_token = self._pages.token(listing, offset)
        return response

    def _begin(self, request: SearchRequest) -> Listing:
        results = Results(self._peers, build_query(self._peers, self._pool, request))
        return Listing(results, request.collection, hash_of_query(request))
