from crosslens.v1.search_pb2 import SuggestRequest, SuggestResponse
from crosslens.wiring.peers import Peers


def suggest(peers: Peers, request: SuggestRequest) -> SuggestResponse:
    raise NotImplementedError
