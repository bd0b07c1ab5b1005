"""The ranking service's gRPC servicer."""

from grpc import ServicerContext

from crosslens.internal.v1.points_pb2 import MatchingResponse
from crosslens.internal.v1.ranking_pb2 import (
    AskRequest,
    LearnFeedbackResponse,
    MarkedItems,
    RankRequest,
    RankResponse,
    RescoreRequest,
    RescoreResponse,
)
from crosslens.internal.v1.ranking_pb2_grpc import RankingServiceServicer
from crosslens.wiring.rpc.peers import Peers
from crosslens_ranking.candidates import rank
from crosslens_ranking.marks import Marks
from crosslens_ranking.second_pass import rescore
from crosslens_ranking.tagging.questions import questions


class RankingServicer(RankingServiceServicer):
    def __init__(self, peers: Peers, marks: Marks) -> None:
        self._peers, self._marks = peers, marks

    def Rank(self, request: RankRequest, context: ServicerContext) -> RankResponse:
        return rank(self._peers.points, request)

    def Rescore(self, request: RescoreRequest, context: ServicerContext) -> RescoreResponse:
        return rescore(self._peers.image, request)

    def LearnFeedback(self, request: MarkedItems, context: ServicerContext) -> LearnFeedbackResponse:
        return self._marks.learn(request)

    def Ask(self, request: AskRequest, context: ServicerContext) -> MatchingResponse:
        return MatchingResponse(ids=questions(self._peers, self._marks, request))
