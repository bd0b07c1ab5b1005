"""The text service's gRPC servicer."""

from collections.abc import Mapping, Sequence
from functools import partial

from grpc import ServicerContext

from crosslens.internal.v1 import text_pb2 as messages
from crosslens.internal.v1.ledger_pb2 import FindClosestWordsRequest
from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens.internal.v1.text_pb2_grpc import TextServiceServicer
from crosslens.tensors import pack
from crosslens.wiring.service import Context
from crosslens.wiring.stages import Stages
from crosslens_text.analysis import analyser_for
from crosslens_text.extractors import Content, Extractor
from crosslens_text.queries.forms import retrieval_weights, title_words, typed_words
from crosslens_text.queries.typos import corrected


class TextServicer(TextServiceServicer):
    def __init__(self, stages: Stages[Extractor], context: Context) -> None:
        self._stages, self._ledger = stages, context.peers.ledger

    def ExtractText(
        self, request: messages.ExtractTextRequest, context: ServicerContext
    ) -> messages.ExtractTextResponse:
        text, settings, tuning = request.text, request.settings, request.settings.tuning
        closest = partial(self._closest, settings)
        mended = corrected(text, analyser_for(tuning.language), closest) if request.typed else ""
        response = messages.ExtractTextResponse(corrected_text=mended)
        for name in request.extractors:
            if name == "terms":
                words = typed_words(text, mended, tuning) if request.typed else title_words(text, tuning)
                response.words.CopyFrom(words)
                feature = pack(retrieval_weights(words))
            else:
                feature = pack(self._stages.get(name, settings.model).extract([Content(mended or text)], tuning)[0])
            response.features.named[name].CopyFrom(feature)
        return response

    def AnalyseTexts(
        self, request: messages.AnalyseTextsRequest, context: ServicerContext
    ) -> messages.AnalyseTextsResponse:
        return messages.AnalyseTextsResponse(words=[title_words(text, request.tuning) for text in request.texts])

    def _closest(self, settings: CollectionSettings, words: Sequence[str]) -> Mapping[str, str]:
        return self._ledger.FindClosestWords(FindClosestWordsRequest(settings=settings, words=words)).closest
