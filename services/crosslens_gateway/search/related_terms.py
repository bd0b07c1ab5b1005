from crosslens.v1.search_pb2 import ListRelatedTermsRequest, ListRelatedTermsResponse
from crosslens.wiring.peers import Peers


def related_terms(peers: Peers, request: ListRelatedTermsRequest) -> ListRelatedTermsResponse:
    raise NotImplementedError
