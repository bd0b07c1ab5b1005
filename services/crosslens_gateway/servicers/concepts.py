"""The public concept methods. Questions are put together here, and the index answers the rest."""

from collections.abc import Callable, Sequence

from crosslens import limits, names, paging
from crosslens.internal.v1.ledger_pb2 import GetSettingsRequest
from crosslens.internal.v1.points_pb2 import MatchingRequest
from crosslens.internal.v1.ranking_pb2 import AskRequest, MarkedItems
from crosslens.signals.stored import query_extractions
from crosslens.v1.concepts_pb2 import ListLabelsRequest, ListQuestionsRequest, ListQuestionsResponse
from crosslens.v1.search_pb2 import Clause, Hit, SearchRequest, SearchResponse
from crosslens.wiring.rpc.peers import Peers
from crosslens_gateway.servicers.relay import Relay

_USUAL, _MOST = 6, 100
_SEEDS = 4
_DEPTH = 200


class ConceptServicer(Relay):
    def __init__(self, peers: Peers, search: Callable[[SearchRequest], SearchResponse]) -> None:
        super().__init__(peers.concepts)
        self._peers, self._search = peers, search

    def ListQuestions(self, request: ListQuestionsRequest, context: object) -> ListQuestionsResponse:
        collection, name = names.parse_concept(request.parent, "parent")
        size = paging.page_size(request.page_size, _USUAL, _MOST)
        settings = self._peers.ledger.GetSettings(GetSettingsRequest(collection=collection))
        labels = self._peers.concepts.ListLabels(ListLabelsRequest(parent=request.parent)).labels
        present = set(
            self._peers.points.Matching(MatchingRequest(settings=settings, ids=[each.id for each in labels])).ids
        )
        right, wrong = (
            [each.id for each in labels if each.id in present and each.right == verdict] for verdict in (True, False)
        )
        marked = MarkedItems(settings=settings, right=right, wrong=wrong)
        if right and wrong and (ids := self._peers.ranking.Ask(AskRequest(marked=marked, count=size)).ids):
            search = SearchRequest(collection=collection, filter="id:*", pinned=ids, page_size=len(ids))
            return ListQuestionsResponse(hits=self._search(search).hits)
        return ListQuestionsResponse(hits=self._first_questions(collection, marked, request.text or name, size))

    def _first_questions(self, collection: str, marked: MarkedItems, text: str, size: int) -> Sequence[Hit]:
        """The likeliest items until some are right, and then ever less likely ones until some are wrong."""
        search = SearchRequest(
            collection=collection, page_size=limits.PAGE_SIZE if len(marked.wrong) > _DEPTH else _DEPTH + size
        )
        if marked.right:
            search.clauses.extend(Clause(item=item) for item in marked.right[-_SEEDS:])
        elif query_extractions(marked.settings, "text"):
            search.text = text
        labelled = {*marked.right, *marked.wrong}
        hits = (
            [hit for hit in self._search(search).hits if hit.id not in labelled]
            if search.text or search.clauses
            else []
        )
        if not hits:
            search = SearchRequest(collection=collection, filter="id:*", page_size=limits.PAGE_SIZE)
            hits = [hit for hit in self._search(search).hits if hit.id not in labelled]
        if len(marked.right) < limits.LABELS_OF_EACH_KIND or len(hits) <= size:
            return hits[:size]
        return [hits[n + int((len(hits) - size) * ((n + 1) / size) ** 2)] for n in range(size)]
