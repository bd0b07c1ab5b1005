"""The text service's gRPC servicer."""

from grpc import ServicerContext

from crosslens.internal.v1.records_pb2 import Tensors
from crosslens.internal.v1.text_pb2 import ExtractTextRequest
from crosslens.internal.v1.text_pb2_grpc import TextServiceServicer
from crosslens.tensors import pack_all
from crosslens.wiring.stages import Stages
from crosslens_text.extractors import Extractor


class TextServicer(TextServiceServicer):
    def __init__(self, stages: Stages[Extractor]) -> None:
        self._stages = stages

    def ExtractText(self, request: ExtractTextRequest, context: ServicerContext) -> Tensors:
        wanted = {name: self._stages.get(name, request.settings.model) for name in request.extractors}
        return pack_all({name: extractor.extract([request.text])[0] for name, extractor in wanted.items()})
