"""A fixed sample of each vector, against which a query's scores are standardised."""

from typing import NamedTuple

import numpy as np

from crosslens.filters.tree import EVERYTHING
from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens.tensors import Array, Dense, Sparse
from crosslens_index.best_parts import best_parts
from crosslens_index.ledger.changes import Changes
from crosslens_index.ledger.database import Database
from crosslens_index.ledger.keeping import Keeper
from crosslens_index.stores.contract import Space, VectorStore

SAMPLE_SIZE = 256


class Sample(NamedTuple):
    points: list[str]
    items: list[str]
    vectors: Dense


class Samples:
    """Keeps each sample until one of its items changes, or another takes its place."""

    def __init__(self, database: Database, store: VectorStore) -> None:
        self._database, self._store = database, store
        self._dense, self._heads = Keeper[Sample](32), Keeper[list[str]](32)

    def scores(self, settings: CollectionSettings, space: Space, query: Array) -> Dense:
        if not space.dimensions:
            return self._sparse_scores(settings, space, query)
        vectors = self.dense(settings, space).vectors
        return space.scores(vectors, query) if len(vectors) and not isinstance(query, Sparse) else vectors

    def dense(self, settings: CollectionSettings, space: Space) -> Sample:
        def make() -> Sample:
            points = self._store.sample(settings.id, space, SAMPLE_SIZE)
            found = self._store.dense_vectors(settings.id, space, points)
            return Sample(points, [item for item, _ in found], np.array([vector for _, vector in found], np.float32))

        def mend(kept: Sample, changes: Changes) -> Sample | None:
            untouched = changes.items.isdisjoint(kept.items) and len(kept.items) == len(kept.points)
            return kept if untouched and self._store.sample(settings.id, space, SAMPLE_SIZE) == kept.points else None

        with self._database.read() as db:
            return self._dense.get(db, settings, space.name, make, mend)

    def _sparse_scores(self, settings: CollectionSettings, space: Space, query: Array) -> Dense:
        def make() -> list[str]:
            return [head.item for head in self._store.heads(settings.id, EVERYTHING, SAMPLE_SIZE)]

        with self._database.read() as db:
            items = self._heads.get(db, settings, (), make)
        scores = [match.score for match in best_parts(self._store, settings.id, space, query, items)]
        return np.array(scores + [0] * (len(items) - len(scores)), np.float32)
