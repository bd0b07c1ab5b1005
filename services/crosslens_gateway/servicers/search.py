"""The public search methods."""

from collections.abc import Sequence

from grpc import ServicerContext

from crosslens import paging
from crosslens.priority import urgent
from crosslens.v1 import search_pb2 as messages
from crosslens.v1.search_pb2 import SearchRequest, SearchResponse
from crosslens.v1.search_pb2_grpc import SearchServiceServicer
from crosslens.wiring.service import Context
from crosslens_gateway.access.fields import visible_to
from crosslens_gateway.search.lists.facets import add_summary
from crosslens_gateway.search.lists.hits import hits_of
from crosslens_gateway.search.lists.pages import Listing, Pages, hash_of_query
from crosslens_gateway.search.lists.results import Results
from crosslens_gateway.search.queries.query import QueryBuilder
from crosslens_gateway.search.related_terms import related_terms
from crosslens_gateway.search.suggestions import suggest
from crosslens_gateway.turnstile import Turnstile


class SearchServicer(SearchServiceServicer):
    def __init__(self, context: Context) -> None:
        self._context, self._peers, self._pages = context, context.peers, Pages()
        self._turnstile = Turnstile(context.settings.searches)
        self._build_query = QueryBuilder(context.peers)

    def Search(self, request: SearchRequest, context: ServicerContext) -> SearchResponse:
        with self._turnstile.place():
            return self.search(request, visible_to(context))

    @urgent()
    def search(self, request: SearchRequest, visible: Sequence[str] = ()) -> SearchResponse:
        size, response = paging.page_size(request.page_size), SearchResponse()
        listing, offset = (
            self._pages.resume(request) if request.page_token else (self._begin(request, response, visible), 0)
        )
        # Items that were deleted since the list was made are passed over.
        while (missing := size - len(response.hits)) and (
            ranked := listing.results.between(offset, offset + missing + 1)[:missing]
        ):
            response.hits.extend(hits_of(self._context, listing, ranked))
            offset += len(ranked)
        if listing.results.between(offset, offset + 1):
            response.next_page_token = self._pages.token(listing, offset)
        response.omissions.extend(listing.results.query.omissions)
        return response

    @urgent()
    def Suggest(self, request: messages.SuggestRequest, context: ServicerContext) -> messages.SuggestResponse:
        with self._turnstile.place():
            return suggest(self._peers, request, visible_to(context))

    def ListRelatedTerms(
        self, request: messages.ListRelatedTermsRequest, context: ServicerContext
    ) -> messages.ListRelatedTermsResponse:
        return related_terms(self._peers, request)

    def _begin(self, request: SearchRequest, response: SearchResponse, visible: Sequence[str]) -> Listing:
        query = self._build_query(request, visible)
        if request.text.strip():
            response.corrected_text = query.clauses[0].corrected_text
        if request.count or request.facets:
            add_summary(self._peers, query, response)
        return Listing(Results(self._peers, query), request.collection, hash_of_query(request))
