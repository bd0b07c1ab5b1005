"""Qdrant Edge: a shard per collection, in this process."""

import json
import shutil
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import qdrant_edge as edge
from qdrant_edge import UpdateOperation as Update

from crosslens.fields import Fields
from crosslens.tensors import Array, Dense, Sparse
from crosslens_index.stores.contract import FIELDS, ITEM, PART, PIECE, SCROLL_PAGE, Match, Point, Space, read_point


class _Shard:
    def __init__(self, folder: Path) -> None:
        self.edge = edge.EdgeShard.load(str(folder))
        self.spaces = _space_names(folder)


class EdgeStore:
    """Edge holds the GIL in every call, so the one lock here takes no parallelism away."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._shards: dict[str, _Shard] = {}
        self._lock = threading.RLock()

    def ensure(self, collection: str, spaces: Sequence[Space]) -> None:
        with self._lock:
            if not (self._folder / collection).exists():
                _create(self._folder / collection, spaces)
            shard = self._load(collection)
            for space in spaces:
                if space.name not in shard.spaces:
                    shard.edge.update(_creation(space))
                    shard.edge.flush()
                    shard.spaces.add(space.name)

    def drop(self, collection: str) -> None:
        with self._lock:
            if shard := self._shards.pop(collection, None):
                shard.edge.close()
            shutil.rmtree(self._folder / collection, ignore_errors=True)

    def replace(self, collection: str, items: Collection[str], points: Sequence[Point]) -> None:
        made = [edge.Point(p.id, {name: _to_edge(v) for name, v in p.vectors.items()}, p.payload) for p in points]
        leftovers = edge.Filter(must=[_of_items(items)], must_not=[edge.HasIdCondition({p.id for p in points})])
        with self._lock:
            shard = self._load(collection).edge
            shard.update(Update.upsert_points(made))
            shard.update(Update.delete_points_by_filter(leftovers))

    def set_fields(self, collection: str, item: str, fields: Fields) -> None:
        change = Update.set_payload_by_filter(edge.Filter(must=[_of_items([item])]), {FIELDS: fields})
        with self._lock:
            self._load(collection).edge.update(change)

    def flush(self, collection: str) -> None:
        with self._lock:
            self._load(collection).edge.flush()

    def nearest(
        self, collection: str, space: Space, query: Array, limit: int, items: Collection[str] | None = None
    ) -> list[Match]:
        request = edge.QueryRequest(
            limit,
            query=edge.Query.Nearest(_to_edge(query), space.name),
            filter=None if items is None else edge.Filter(must=[_of_items(items)]),
            # Without a corpus, IDF would go on counting deleted points.
            params=edge.SearchParams(idf=edge.IdfParams(edge.Filter())) if space.idf else None,
            with_payload=[ITEM, PIECE],
        )
        with self._reading(collection, space) as shard:
            found = shard.query(request) if shard else []
        payloads: list[Any] = [point.payload for point in found]
        return [Match(load[ITEM], load[PIECE], point.score) for load, point in zip(payloads, found, strict=True)]

    def sample(self, collection: str, space: Space, size: int) -> list[str]:
        having = edge.Filter(must=[edge.HasVectorCondition(space.name)])
        request = edge.ScrollRequest(limit=size, filter=having, with_payload=False, with_vector=False)
        with self._reading(collection, space) as shard:
            return [str(record.id) for record in shard.scroll(request)[0]] if shard else []

    def scores(self, collection: str, space: Space, query: Dense, points: Sequence[str]) -> list[float]:
        request = edge.QueryRequest(
            len(points),
            query=edge.Query.Nearest(query.tolist(), space.name),
            filter=edge.Filter(must=[edge.HasIdCondition(set(points))]),
            params=edge.SearchParams(exact=True),
        )
        with self._reading(collection, space) as shard:
            return [point.score for point in shard.query(request)] if shard else []

    def dense_vectors(self, collection: str, space: Space, points: Sequence[str]) -> list[Dense]:
        with self._reading(collection, space) as shard:
            found = shard.retrieve(list(points), with_payload=False, with_vector=[space.name]) if shard else []
        vectors: list[Any] = [record.vector for record in found]
        return [np.array(named[space.name], np.float32) for named in vectors if named]

    def points(self, collection: str, items: Collection[str]) -> list[Point]:
        found = self._scroll(collection, edge.Filter(must=[_of_items(items)]), with_vector=True)
        return list(map(read_point, found))

    def items(self, collection: str) -> Iterator[str]:
        return (point.payload[ITEM] for point in self._scroll(collection, None, with_vector=False))

    def close(self) -> None:
        with self._lock:
            while self._shards:
                self._shards.popitem()[1].edge.close()

    def _scroll(self, collection: str, only: edge.Filter | None, *, with_vector: bool) -> Iterator[Any]:
        offset = None
        while (self._folder / collection).exists():
            request = edge.ScrollRequest(offset, SCROLL_PAGE, only, [ITEM, PART, PIECE], with_vector)
            with self._lock:
                found, offset = self._load(collection).edge.scroll(request)
            yield from found
            if offset is None:
                return

    def _load(self, collection: str) -> _Shard:
        if collection not in self._shards:
            self._shards[collection] = _Shard(self._folder / collection)
        return self._shards[collection]

    @contextmanager
    def _reading(self, collection: str, space: Space) -> Iterator[edge.EdgeShard | None]:
        with self._lock:
            exists = collection in self._shards or (self._folder / collection).exists()
            shard = self._load(collection) if exists else None
            yield shard.edge if shard and space.name in shard.spaces else None


def _create(folder: Path, spaces: Sequence[Space]) -> None:
    """A shard is made beside its place and moved there, so that a crash leaves a whole one or none."""
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    half = edge.VectorStorageDatatype.Float16
    dense = {
        s.name: edge.EdgeVectorParams(s.dimensions, edge.Distance.Dot, datatype=half) for s in spaces if s.dimensions
    }
    sparse = {s.name: edge.EdgeSparseVectorParams(modifier=_modifier(s)) for s in spaces if not s.dimensions}
    shard = edge.EdgeShard.create(str(draft), edge.EdgeConfig(vectors=dense, sparse_vectors=sparse))
    shard.update(Update.create_field_index(ITEM, edge.PayloadSchemaType.Keyword))
    shard.flush()
    shard.close()
    draft.rename(folder)


def _space_names(folder: Path) -> set[str]:
    """Edge has no call that lists a shard's vectors."""
    config = json.loads((folder / "edge_config.json").read_bytes())
    return {*config.get("vectors", ()), *config.get("sparse_vectors", ())}


def _creation(space: Space) -> Update:
    if space.dimensions:
        half = edge.VectorStorageDatatype.Float16
        return Update.create_dense_vector(space.name, space.dimensions, edge.Distance.Dot, datatype=half)
    return Update.create_sparse_vector(space.name, _modifier(space))


def _modifier(space: Space) -> edge.Modifier | None:
    return edge.Modifier.Idf if space.idf else None


def _of_items(items: Collection[str]) -> edge.FieldCondition:
    return edge.FieldCondition(ITEM, match=edge.MatchAny(list(items)))


def _to_edge(vector: Array) -> Any:
    if isinstance(vector, Sparse):
        return edge.SparseVector(vector.indices.tolist(), vector.values.tolist())
    return vector.tolist()
