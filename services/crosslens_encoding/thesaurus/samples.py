"""Learns from a fixed sample of each collection at first need, and again when the collection has changed."""

import threading
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import batched

from cachetools import LRUCache

from crosslens.fields import weighted
from crosslens.internal.v1.ledger_pb2 import ReadRecordsRequest
from crosslens.internal.v1.points_pb2 import ReadVectorsRequest
from crosslens.internal.v1.records_pb2 import CollectionSettings, Record
from crosslens.records import texts_in
from crosslens.tensors import values_of
from crosslens.wiring.rpc.peers import Peers
from crosslens_encoding.thesaurus.visual_terms import VisualTerms
from crosslens_encoding.thesaurus.vocabulary import Vocabulary

_SAMPLE_SIZE = 3000
_QUICK_TO_LEARN = 500
_SECONDS_KEPT = 60
_SAMPLES_KEPT = 4
_RECORDS_PER_CALL = 100


@dataclass(frozen=True)
class Learnt:
    terms: VisualTerms
    generation: int
    when: float

    def serves(self, generation: int, wanted: Collection[int], now: float) -> bool:
        """A large sample outlives changes for a while, unless it had room for new items that may have the terms."""
        if generation == self.generation:
            return True
        may_have_missed = len(self.terms) < _SAMPLE_SIZE and bool(wanted) and not self.terms.known(wanted)
        return len(self.terms) > _QUICK_TO_LEARN and now - self.when < _SECONDS_KEPT and not may_have_missed


@dataclass
class _Slot:
    learnt: Learnt | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class Samples:
    def __init__(self, peers: Peers, vocabulary: Vocabulary) -> None:
        self._peers, self._vocabulary = peers, vocabulary
        self._slots: LRUCache[tuple[str, str, str], _Slot] = LRUCache(_SAMPLES_KEPT)
        self._lock = threading.Lock()

    def get(self, settings: CollectionSettings, vector: str, wanted: Collection[int]) -> VisualTerms:
        with self._lock:
            slot = self._slots.setdefault((settings.id, vector, settings.tuning.language), _Slot())
        with slot.lock:
            if not (slot.learnt and slot.learnt.serves(settings.generation, wanted, time.monotonic())):
                slot.learnt = Learnt(self._learn(settings, vector), settings.generation, time.monotonic())
            return slot.learnt.terms

    def _learn(self, settings: CollectionSettings, vector: str) -> VisualTerms:
        request = ReadVectorsRequest(settings=settings, vector=vector, sample_size=_SAMPLE_SIZE)
        sample = self._peers.points.ReadVectors(request)
        ids = list(sample.ids)
        vectors = values_of(sample.vectors).reshape(len(ids), -1 if ids else 0)
        return VisualTerms(vectors, self._vocabulary.terms_of_items(settings, self._texts(settings, ids)))

    def _texts(self, settings: CollectionSettings, ids: Sequence[str]) -> Iterator[str]:
        for some in batched(ids, _RECORDS_PER_CALL):
            request = ReadRecordsRequest(collection_id=settings.id, ids=some)
            records = {record.id: record for record in self._peers.ledger.ReadRecords(request).records}
            for item in request.ids:
                texts = texts_in(records.get(item, Record()))
                yield " ".join(text for text, _ in weighted(texts, settings.tuning.field_weights))
