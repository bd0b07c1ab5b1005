"""A fixed sample of each dense vector, against which a query's scores are standardised."""

import threading

import numpy as np
from cachetools import LRUCache

from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens.tensors import Dense
from crosslens_index.stores.contract import Space, VectorStore

SAMPLE_SIZE = 256


class Samples:
    """Keeps each sample's vectors until the collection's points change."""

    def __init__(self, store: VectorStore) -> None:
        self._store = store
        self._kept: LRUCache[tuple[str, str], tuple[int, Dense]] = LRUCache(32)
        self._lock = threading.Lock()

    def scores(self, settings: CollectionSettings, space: Space, query: Dense) -> Dense:
        with self._lock:
            kept = self._kept.get((settings.id, space.name))
            if kept is None or kept[0] < settings.generation:
                points = self._store.sample(settings.id, space, SAMPLE_SIZE)
                found = [vector for _, vector in self._store.dense_vectors(settings.id, space, points)]
                vectors = np.array(found, np.float32).reshape(-1, len(query))
                kept = self._kept[settings.id, space.name] = settings.generation, vectors
        scores: Dense = np.einsum("nd,d->n", kept[1], query)  # BLAS would set its threads spinning.
        return scores
