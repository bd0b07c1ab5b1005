"""The text service's gRPC servicer."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from grpc import ServicerContext

from crosslens.errors import InvalidArgumentError, UnreadableFileError
from crosslens.internal.v1 import text_pb2 as messages
from crosslens.internal.v1.ledger_pb2 import FindClosestWordsRequest, ReadRecordsRequest
from crosslens.internal.v1.points_pb2 import NearestRequest, Probe, Selection
from crosslens.internal.v1.records_pb2 import (
    Batch,
    BatchItem,
    CollectionSettings,
    DescribeItemsRequest,
    DescribeItemsResponse,
    Tensor,
)
from crosslens.internal.v1.text_pb2_grpc import TextServiceServicer
from crosslens.signals.defaults import SOUND, TEXT_EMBEDDING
from crosslens.signals.stored import query_extractions, stored_vectors
from crosslens.tensors import pack
from crosslens.v1.collections_pb2 import Tuning
from crosslens.wiring.service import Context
from crosslens.wiring.stages import Stages
from crosslens.wiring.storage.feature_cache import FeatureCache
from crosslens.words.terms import sparse
from crosslens_text.analysis import analyser_for
from crosslens_text.extractors import Content, Extractor
from crosslens_text.features import cached_features
from crosslens_text.listening import Listener
from crosslens_text.queries.forms import title_words, typed_words
from crosslens_text.queries.typos import corrected
from crosslens_text.salting import salted, salted_words

_PARTS_OF_AN_ITEM = 64
_CORRECTIONS_TRIED = 8


class TextServicer(TextServiceServicer):
    def __init__(
        self, stages: Stages[Extractor], context: Context, listener: Listener, extract: Callable[[Batch], None]
    ) -> None:
        self._stages, self._ledger, self._extract = stages, context.peers.ledger, extract
        self._cache, self._listener, self._points = FeatureCache(context.blobs), listener, context.peers.points

    def ExtractText(
        self, request: messages.ExtractTextRequest, context: ServicerContext
    ) -> messages.ExtractTextResponse:
        text, settings, tuning = request.text, request.settings, request.settings.tuning
        closest = partial(self._closest, settings, request.base_filter)
        mended = corrected(text, analyser_for(tuning.language), closest) if request.typed and not request.mended else ""
        words = typed_words(text, mended, tuning) if request.typed else title_words(text, tuning)
        response = messages.ExtractTextResponse(corrected_text=mended, words=salted_words(words, settings.salt))
        of_sparse = [stored.vector.extraction for stored in stored_vectors(settings) if stored.vector.sparse]
        for extraction in query_extractions(settings, "text"):
            if request.typed or extraction in of_sparse:
                extractor = self._stages.get(extraction.steps[0], settings.model)
                feature = pack(extractor.extract_query(mended or text, response.words, tuning))
                response.features.named[extraction.name].CopyFrom(feature)
        return response

    def DescribeTexts(self, request: DescribeItemsRequest, context: ServicerContext) -> DescribeItemsResponse:
        records = self._ledger.ReadRecords(
            ReadRecordsRequest(collection_id=request.settings.id, ids=request.ids)
        ).records
        self._extract(batch := Batch(settings=request.settings, items=[BatchItem(record=each) for each in records]))
        parts = [
            (item, part) for item in batch.items for part in item.parts[:: len(item.parts) // _PARTS_OF_AN_ITEM + 1]
        ]
        return DescribeItemsResponse(
            features=[part.features for _, part in parts], ids=[item.record.id for item, _ in parts]
        )

    def EmbedTexts(self, request: messages.EmbedTextsRequest, context: ServicerContext) -> Tensor:
        extractor = self._stages.get(TEXT_EMBEDDING.steps[0], request.model)
        found = cached_features(extractor, self._cache, list(map(Content, request.texts)), Tuning())
        return Tensor(values=b"".join(each.values for each in found))

    def Listen(self, request: messages.ListenRequest, context: ServicerContext) -> messages.ListenResponse:
        response = messages.ListenResponse()
        try:
            if query_extractions(request.settings, "text"):
                response.text = self._listener.query_text(request.data)
            if (
                query_extractions(request.settings, "sound")
                and (sound := self._listener.query_sound(request.data)) is not None
            ):
                response.features.named[SOUND.name].CopyFrom(pack(sound))
        except UnreadableFileError as error:
            raise InvalidArgumentError("clip", f"the recording {error}") from None
        return response

    def AnalyseTexts(
        self, request: messages.AnalyseTextsRequest, context: ServicerContext
    ) -> messages.AnalyseTextsResponse:
        words = [salted_words(title_words(text, request.tuning), request.salt) for text in request.texts]
        return messages.AnalyseTextsResponse(words=words)

    def _closest(self, settings: CollectionSettings, base_filter: str, words: Sequence[str]) -> Mapping[str, str]:
        closest = {word: near[0] for word, near in self._near(settings, words, 1).items()}
        if not (settings.salt or base_filter.strip()):
            return closest
        may_be_seen = partial(self._may_be_seen, settings, base_filter)
        seen = {word: other for word, other in closest.items() if may_be_seen(other)}
        if hidden := [word for word in closest if word not in seen]:  # Only these pay for a scan of the vocabulary.
            for word, near in self._near(settings, hidden, _CORRECTIONS_TRIED).items():
                if other := next(filter(may_be_seen, near[1:]), ""):
                    seen[word] = other
        return seen

    def _near(self, settings: CollectionSettings, words: Sequence[str], limit: int) -> dict[str, Sequence[str]]:
        found = self._ledger.FindClosestWords(FindClosestWordsRequest(settings=settings, words=words, limit=limit))
        return {word: near.words for word, near in zip(words, found.near, strict=True) if near.words}

    def _may_be_seen(self, settings: CollectionSettings, base_filter: str, word: str) -> bool:
        """The vocabulary has the words of hidden fields and items too, and a correction must not tell of them."""
        term = pack(sparse({salted(analyser_for(settings.tuning.language).word(word), settings.salt): 1}))
        probes = [Probe(vector=each.name, query=term) for each in stored_vectors(settings) if each.vector.idf]
        selection = Selection(base_filter=base_filter)
        found = self._points.Nearest(NearestRequest(settings=settings, probes=probes, limit=1, selection=selection))
        return any(each.items for each in found.matches)
