"""Checks a request to the visual thesaurus, which the encoding service keeps."""

from crosslens import limits
from crosslens.errors import InvalidArgumentError
from crosslens.internal.v1.encoding_pb2 import RelateTermsRequest
from crosslens.internal.v1.ledger_pb2 import GetSettingsRequest
from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens.signals import check_signals, stored_vectors
from crosslens.v1.search_pb2 import ListRelatedTermsRequest, ListRelatedTermsResponse
from crosslens.wiring.peers import Peers

_USUAL_TERMS, _MOST_TERMS = 10, 100


def related_terms(peers: Peers, request: ListRelatedTermsRequest) -> ListRelatedTermsResponse:
    if not request.text.strip():
        raise InvalidArgumentError("text", "give a word to find the related terms of")
    if len(request.text) > limits.QUERY_CHARACTERS:
        raise InvalidArgumentError("text", f"a query may be up to {limits.QUERY_CHARACTERS:,} characters long")
    if not 0 <= request.page_size <= _MOST_TERMS:
        raise InvalidArgumentError("page_size", f"{request.page_size} is not between 1 and {_MOST_TERMS}")
    check_signals([signal := request.signal or "semantic"], "signal")
    settings = peers.ledger.GetSettings(GetSettingsRequest(collection=request.collection))
    wanted = RelateTermsRequest(
        settings=settings,
        vector=_visual_vector(settings, signal),
        text=request.text,
        limit=request.page_size or _USUAL_TERMS,
    )
    return ListRelatedTermsResponse(terms=peers.encoding.RelateTerms(wanted).terms)


def _visual_vector(settings: CollectionSettings, signal: str) -> str:
    if signal not in settings.signals:
        raise InvalidArgumentError("signal", f'the collection lacks "{signal}"; add it with ingest --signals {signal}')
    visual = {
        stored.signal.name: stored.name
        for stored in stored_vectors(settings)
        if stored.vector.medium == "picture" and not stored.vector.sparse
    }
    if signal not in visual:
        raise InvalidArgumentError(
            "signal", f'"{signal}" is not a visual signal; use {" or ".join(visual or ["semantic"])}'
        )
    return visual[signal]
