"""Turns the items that a user has marked into probes."""

import threading

import numpy as np
from cachetools import TTLCache

from crosslens.internal.v1.points_pb2 import Probe, ReadVectorsRequest
from crosslens.internal.v1.ranking_pb2 import LearnFeedbackResponse, MarkedItems
from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens.signals.stored import stored_vectors
from crosslens.tensors import pack, values_of
from crosslens.wiring.rpc.peers import Peers
from crosslens_ranking.feedback.learner import Learner
from crosslens_ranking.stored import read_vectors

_BACKGROUND = 1024
_SECONDS_KEPT = 600


class Marks:
    def __init__(self, peers: Peers) -> None:
        self._peers, self._lock = peers, threading.Lock()
        self._learners: TTLCache[tuple[str, str], tuple[Learner, int | None]] = TTLCache(8, _SECONDS_KEPT)

    def learn(self, marked: MarkedItems) -> LearnFeedbackResponse:
        """By the strongest signal whose scores are dot products of dense vectors."""
        able = [each for each in stored_vectors(marked.settings) if not (each.vector.sparse or each.vector.norm)]
        strongest = max(able, key=lambda each: (each.signal.shared_space, each.signal.weight), default=None)
        response = LearnFeedbackResponse()
        for stored in (each for each in able if strongest and each.signal_name == strongest.signal_name):
            if found := read_vectors(self._peers, marked.settings, stored.name, [*marked.right, *marked.wrong]):
                length = len(next(iter(found.values())))
                right, wrong = (
                    np.array([found[item] for item in ids if item in found], np.float32).reshape(-1, length)
                    for ids in (marked.right, marked.wrong)
                )
                direction, weight = self._learner(marked.settings, stored.name).learn(right, wrong)
                if weight:
                    response.probes.append(Probe(vector=stored.name, query=pack(direction)))
                    response.weights.append(weight)
        return response

    def _learner(self, settings: CollectionSettings, vector: str) -> Learner:
        """A full sample outlasts changes for a while."""
        with self._lock:
            kept = self._learners.get((settings.id, vector))
            if kept is None or kept[1] not in (None, settings.generation):
                sample = self._peers.points.ReadVectors(
                    ReadVectorsRequest(settings=settings, vector=vector, sample_size=_BACKGROUND)
                )
                learner = Learner(values_of(sample.vectors).reshape(len(sample.ids), -1))
                kept = learner, None if len(sample.ids) == _BACKGROUND else settings.generation
                self._learners[settings.id, vector] = kept
            return kept[0]
