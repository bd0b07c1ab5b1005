"""The encoding service's gRPC servicer."""

from grpc import ServicerContext

from crosslens import names
from crosslens.errors import InvalidArgumentError
from crosslens.internal.v1 import encoding_pb2 as messages
from crosslens.internal.v1.encoding_pb2 import EncodeQueryRequest, EncodeQueryResponse
from crosslens.internal.v1.encoding_pb2_grpc import EncodingServiceServicer
from crosslens.internal.v1.ledger_pb2 import GetSettingsRequest
from crosslens.signals.checks import check_in_use
from crosslens.signals.stored import stored_vectors, vectors_at
from crosslens.tensors import pack, values_of
from crosslens.v1.search_pb2 import RelatedTerm
from crosslens.v1.signals_pb2 import ListTopicsRequest, ListTopicsResponse, Topic
from crosslens.wiring.rpc.peers import Peers
from crosslens_encoding.thesaurus.samples import Samples
from crosslens_encoding.thesaurus.vocabulary import Vocabulary
from crosslens_encoding.vectors import Vectors

_TOPIC_WORDS = 10


class EncodingServicer(EncodingServiceServicer):
    def __init__(self, peers: Peers, vectors: Vectors) -> None:
        self._ledger, self._vectors = peers.ledger, vectors
        self._vocabulary = Vocabulary(peers.text)
        self._samples = Samples(peers, self._vocabulary)

    def EncodeQuery(self, request: EncodeQueryRequest, context: ServicerContext) -> EncodeQueryResponse:
        return EncodeQueryResponse(
            clauses=[self._vectors.of_query(request.settings, clause) for clause in request.clauses]
        )

    def Reweight(self, request: messages.ReweightRequest, context: ServicerContext) -> messages.ReweightResponse:
        settings = request.settings
        asked = [term for text in request.texts for term in self._vocabulary.terms_in(settings, text)]
        visual = [s.name for s in stored_vectors(settings) if s.vector.visual]
        for seed in request.seeds:
            own = self._vocabulary.terms_in(settings, seed.title)
            for name in visual:
                if name in seed.vectors.named and (asked or own):
                    terms, vector = self._samples.get(settings, name, asked or own), seed.vectors.named[name]
                    vector.CopyFrom(pack(terms.reweight(values_of(vector), asked, own)))
        return messages.ReweightResponse(seeds=[seed.vectors for seed in request.seeds])

    def RelateTerms(
        self, request: messages.RelateTermsRequest, context: ServicerContext
    ) -> messages.RelateTermsResponse:
        asked = self._vocabulary.terms_in(request.settings, request.text)
        related = self._samples.get(request.settings, request.vector, asked).related(asked, request.limit)
        return messages.RelateTermsResponse(
            terms=[RelatedTerm(term=term, similarity=round(similarity, 4)) for term, similarity in related]
        )

    def ListTopics(self, request: ListTopicsRequest, context: ServicerContext) -> ListTopicsResponse:
        collection, name = names.parse_signal(request.parent, "parent")
        settings = self._ledger.GetSettings(GetSettingsRequest(collection=collection))
        check_in_use(settings, [name], "signal")
        for stored in vectors_at(name, settings.signals[name]):
            for encoder in self._vectors.encoders(settings, stored).learners:
                if hasattr(encoder, "topics"):
                    found = sorted(encoder.topics(_TOPIC_WORDS), reverse=True)
                    return ListTopicsResponse(
                        topics=[Topic(words=words, share=round(share, 4)) for share, words in found]
                    )
        raise InvalidArgumentError("signal", f'"{name}" has no topics, since lda is not one of its stages')
