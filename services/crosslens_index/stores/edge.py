"""Qdrant Edge: a shard per collection, in this process."""

import shutil
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import qdrant_edge as edge
from qdrant_edge import UpdateOperation as Update

from crosslens.fields import Fields
from crosslens.filters.tree import EVERYTHING, Filter
from crosslens.priority import give_way
from crosslens.tensors import Array, Dense, dense
from crosslens_index.stores import conditions, edge_shard
from crosslens_index.stores.contract import (
    EXACT_IDF_POINTS,
    FIXED_INDEXES,
    ITEM,
    PART,
    PIECE,
    SCROLL_PAGE,
    SEARCH_BREADTH,
    Match,
    Point,
    Space,
    best_matches,
    payloads_of,
    read_point,
)
from crosslens_index.stores.edge_indexer import Indexer, Schedule
from crosslens_index.stores.edge_objects import vector, where
from crosslens_index.stores.edge_shard import Shard
from crosslens_index.stores.payloads import NAMES, column_indexes, payload_of


class EdgeStore:
    """Edge holds the GIL in every call, so the locks here take no parallelism away."""

    def __init__(self, folder: Path, schedule: Schedule | None = None) -> None:
        self._folder, self._schedule = folder, schedule or Schedule()
        self._shards: dict[str, Shard] = {}
        self._indexers: dict[str, Indexer] = {}
        self._lock, self._turn_to_build = threading.RLock(), threading.Lock()
        edge_shard.recover(folder)

    def ensure(self, collection: str, spaces: Sequence[Space]) -> None:
        with self._lock:
            if not self._find(collection):
                edge_shard.create(self._folder / collection)
            shard = self._get(collection)
        shard.add_indexes(FIXED_INDEXES)
        for space in spaces:
            shard.add_space(space)

    def spaces(self, collection: str) -> set[str]:
        shard = self._find(collection)
        return set(shard.spaces) if shard else set()

    def drop_space(self, collection: str, name: str) -> None:
        if shard := self._find(collection):
            shard.drop_space(name)

    def drop(self, collection: str) -> None:
        with self._lock:
            self._close(collection)
            shutil.rmtree(self._folder / collection, ignore_errors=True)

    def replace(self, collection: str, items: Collection[str], points: Sequence[Point]) -> None:
        payloads, indexes = payloads_of(points)
        ids = [p.id for p in points]
        made = [
            edge.Point(id, {name: vector(v) for name, v in p.vectors.items()}, payload)
            for id, p, payload in zip(ids, points, payloads, strict=True)
        ]
        leftovers = where(conditions.parts(items) | {"must_not": [{"has_id": ids}]})
        give_way()
        shard = self._get(collection)
        shard.add_indexes(indexes)
        # In steps, so that searches get their turn while a long text is written.
        steps = [Update.upsert_points(made[start : start + SCROLL_PAGE]) for start in range(0, len(made), SCROLL_PAGE)]
        shard.write([*steps, Update.delete_points_by_filter(leftovers)], list(items), max(len(made), len(items)))

    def set_fields(self, collection: str, item: str, fields: Fields) -> None:
        shard, payload = self._get(collection), payload_of(item, fields)
        shard.add_indexes(column_indexes([payload]))
        shard.write([Update.set_payload_by_filter(where(conditions.parts([item])), payload)], [item], 1)

    def flush(self, collection: str) -> None:
        self._get(collection).flush()

    def nearest(
        self,
        collection: str,
        space: Space,
        query: Array,
        limit: int,
        items: Collection[str] | None = None,
        filter: Filter = EVERYTHING,
        left_out: Collection[str] = (),
    ) -> list[Match]:
        only = conditions.parts(items, filter, left_out)
        passing, wanted = where(only) if only else None, space.candidates(limit)
        nearest = edge.Query.Nearest(vector(query), space.name)
        with self._reading(collection, space) as shard:
            if not shard:
                return []
            params = edge.SearchParams(
                hnsw_ef=max(wanted, SEARCH_BREADTH),
                exact=items is not None,
                quantization=edge.QuantizationSearchParams(rescore=True, oversampling=space.oversampling(wanted)),
                # A plain walk loses its way even when half of the points pass a filter.
                acorn=edge.AcornSearchParams(enable=True, max_selectivity=1),
                idf=edge.IdfParams(edge.Filter())
                if space.idf and shard.info().points_count < EXACT_IDF_POINTS
                else None,
            )
            if space.rescored and items is not None:
                wanted = max(limit, shard.count(edge.CountRequest(exact=True, filter=passing)))
            request = edge.QueryRequest(
                wanted,
                query=nearest,
                filter=passing,
                params=params,
                with_payload=[ITEM, PIECE],
                with_vector=space.fetched or False,
            )
            found = shard.query(request)
        return best_matches(found, space, query, limit)

    def heads(self, collection: str, filter: Filter, limit: int, items: Collection[str] | None = None) -> list[Match]:
        request = edge.ScrollRequest(None, limit, where(conditions.heads(items, filter)), [ITEM, PIECE], False)
        with self._reading(collection) as shard:
            found: list[Any] = shard.scroll(request)[0] if shard else []
        return [Match(head.payload[ITEM], head.payload[PIECE], 0) for head in found]

    def field_names(self, collection: str, limit: int) -> list[str]:
        # Without a filter, a facet would go on counting deleted points.
        request = edge.FacetRequest(NAMES, limit, filter=where(conditions.heads(None, EVERYTHING)))
        with self._reading(collection) as shard:
            return [str(hit.value) for hit in shard.facet(request) if hit.count] if shard else []

    def sample(self, collection: str, space: Space, size: int) -> list[str]:
        having = edge.Filter(must=[edge.HasVectorCondition(space.name)])
        request = edge.ScrollRequest(limit=size, filter=having, with_payload=False, with_vector=False)
        with self._reading(collection, space) as shard:
            return [str(record.id) for record in shard.scroll(request)[0]] if shard else []

    def dense_vectors(self, collection: str, space: Space, points: Sequence[str]) -> list[tuple[str, Dense]]:
        with self._reading(collection, space) as shard:
            found: list[Any] = (
                shard.retrieve(list(points), with_payload=[ITEM], with_vector=[space.name]) if shard else []
            )
        return [(each.payload[ITEM], dense(named[space.name])) for each in found if (named := each.vector)]

    def points(self, collection: str, items: Collection[str]) -> list[Point]:
        return list(map(read_point, self._scroll(collection, where(conditions.parts(items)), with_vector=True)))

    def items(self, collection: str, heads_passing: Filter | None = None) -> Iterator[str]:
        only = None if heads_passing is None else where(conditions.heads(None, heads_passing))
        return (each.payload[ITEM] for each in self._scroll(collection, only, with_vector=False))

    def close(self) -> None:
        with self._lock:
            for collection in list(self._shards):
                self._close(collection)

    def _close(self, collection: str) -> None:
        if collection in self._shards:
            self._indexers.pop(collection).stop()
            self._shards.pop(collection).close()

    def _scroll(self, collection: str, only: edge.Filter | None, *, with_vector: bool) -> Iterator[Any]:
        if shard := self._find(collection):
            for page in shard.pages(only, [ITEM, PART, PIECE] if with_vector else [ITEM], vectors=with_vector):
                yield from page

    def _find(self, collection: str) -> Shard | None:
        with self._lock:
            exists = collection in self._shards or (self._folder / collection).exists()
            return self._get(collection) if exists else None

    def _get(self, collection: str) -> Shard:
        with self._lock:
            if collection not in self._shards:
                shard = self._shards[collection] = Shard(self._folder / collection)
                self._indexers[collection] = Indexer(shard, self._schedule, self._turn_to_build)
            return self._shards[collection]

    @contextmanager
    def _reading(self, collection: str, space: Space | None = None) -> Iterator[edge.EdgeShard | None]:
        if not (shard := self._find(collection)):
            yield None
            return
        with shard.lock:
            yield None if shard.closed or (space and not space.names <= shard.spaces) else shard.edge
