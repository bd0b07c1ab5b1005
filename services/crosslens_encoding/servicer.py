"""The encoding service's gRPC servicer."""

from grpc import ServicerContext

from crosslens.internal.v1.encoding_pb2 import EncodeQueryRequest, EncodeQueryResponse
from crosslens.internal.v1.encoding_pb2_grpc import EncodingServiceServicer
from crosslens_encoding.vectors import encode


class EncodingServicer(EncodingServiceServicer):
    def EncodeQuery(self, request: EncodeQueryRequest, context: ServicerContext) -> EncodeQueryResponse:
        return EncodeQueryResponse(clauses=[encode(request.settings, clause, query=True) for clause in request.clauses])
