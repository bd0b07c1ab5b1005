"""Checks a request to the visual thesaurus, which the encoding service keeps."""

from crosslens import paging
from crosslens.errors import InvalidArgumentError
from crosslens.internal.v1.encoding_pb2 import RelateTermsRequest
from crosslens.internal.v1.ledger_pb2 import GetSettingsRequest
from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens.signals.checks import check_in_use
from crosslens.signals.stored import stored_vectors
from crosslens.v1.search_pb2 import ListRelatedTermsRequest, ListRelatedTermsResponse
from crosslens.wiring.rpc.peers import Peers
from crosslens_gateway.search.queries.checks import check_length

_USUAL_TERMS, _MOST_TERMS = 10, 100


def related_terms(peers: Peers, request: ListRelatedTermsRequest) -> ListRelatedTermsResponse:
    if not request.text.strip():
        raise InvalidArgumentError("text", "give a word to find the related terms of")
    check_length(request.text, "text")
    size = paging.page_size(request.page_size, _USUAL_TERMS, _MOST_TERMS)
    settings = peers.ledger.GetSettings(GetSettingsRequest(collection=request.collection))
    wanted = RelateTermsRequest(
        settings=settings,
        vector=_visual_vector(settings, request.signal or "semantic"),
        text=request.text,
        limit=size,
    )
    return ListRelatedTermsResponse(terms=peers.encoding.RelateTerms(wanted).terms)


def _visual_vector(settings: CollectionSettings, signal: str) -> str:
    check_in_use(settings, [signal], "signal")
    visual = {stored.signal_name: stored.name for stored in stored_vectors(settings) if stored.vector.visual}
    if signal not in visual:
        raise InvalidArgumentError(
            "signal", f'"{signal}" is not a visual signal; use {" or ".join(visual or ["semantic"])}'
        )
    return visual[signal]
