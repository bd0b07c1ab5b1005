"""The ranking service's gRPC servicer."""

from grpc import ServicerContext

from crosslens.internal.v1.points_pb2_grpc import PointServiceStub
from crosslens.internal.v1.ranking_pb2 import RankRequest, RankResponse
from crosslens.internal.v1.ranking_pb2_grpc import RankingServiceServicer
from crosslens_ranking.candidates import rank


class RankingServicer(RankingServiceServicer):
    def __init__(self, points: PointServiceStub) -> None:
        self._points = points

    def Rank(self, request: RankRequest, context: ServicerContext) -> RankResponse:
        return rank(self._points, request)
