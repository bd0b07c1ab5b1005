"""The text service's gRPC servicer."""

from grpc import ServicerContext

from crosslens.internal.v1.text_pb2 import ExtractTextRequest, ExtractTextResponse
from crosslens.internal.v1.text_pb2_grpc import TextServiceServicer
from crosslens.tensors import Sparse, pack_all
from crosslens.wiring.stages import Stages
from crosslens_text.analysis import terms_of
from crosslens_text.extractors import Extractor


class TextServicer(TextServiceServicer):
    def __init__(self, stages: Stages[Extractor]) -> None:
        self._stages = stages

    def ExtractText(self, request: ExtractTextRequest, context: ServicerContext) -> ExtractTextResponse:
        wanted = {name: self._stages.get(name, request.settings.model) for name in request.extractors}
        features = {name: extractor.extract([request.text])[0] for name, extractor in wanted.items()}
        response = ExtractTextResponse(features=pack_all(features))
        if isinstance(terms := features.get("terms"), Sparse):
            for word, index in zip(dict.fromkeys(terms_of(request.text)), terms.indices, strict=False):
                response.words.words.add(text=word).forms.add(index=index, weight=1)
        return response
