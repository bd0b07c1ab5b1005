"""A fixed sample of each dense vector, against which a query's scores are standardised."""

import threading

import numpy as np
from cachetools import LRUCache

from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens.tensors import Dense
from crosslens_index.stores.contract import Space, VectorStore

SAMPLE_SIZE = 256


class Samples:
    """Remembers which points are in each sample until the collection's points change."""

    def __init__(self, store: VectorStore) -> None:
        self._store = store
        self._points: LRUCache[tuple[str, str], tuple[int, list[str]]] = LRUCache(256)
        self._lock = threading.Lock()

    def scores(self, settings: CollectionSettings, space: Space, query: Dense) -> Dense:
        with self._lock:
            generation, points = self._points.get((settings.id, space.name), (-1, []))
            if generation != settings.generation:
                points = self._store.sample(settings.id, space, SAMPLE_SIZE)
                self._points[settings.id, space.name] = settings.generation, points
        return np.array(self._store.scores(settings.id, space, query, points) if points else [], np.float32)
