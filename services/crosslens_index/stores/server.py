"""A Qdrant server or cluster, through qdrant-client."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
from qdrant_client import QdrantClient, models

from crosslens.fields import Fields
from crosslens.tensors import Array, Dense, Sparse
from crosslens_index.stores.contract import FIELDS, ITEM, PART, PIECE, SCROLL_PAGE, Match, Point, Space, read_point


class ServerStore:
    def __init__(self, client: QdrantClient) -> None:
        self._client = client
        self._known: dict[str, set[str]] = {}

    def ensure(self, collection: str, spaces: Sequence[Space]) -> None:
        missing = [space for space in spaces if not self._has(collection, space)]
        if missing and not self._client.collection_exists(_name(collection)):
            self._client.create_collection(_name(collection), vectors_config={})
            self._client.create_payload_index(_name(collection), ITEM, models.PayloadSchemaType.KEYWORD)
        for space in missing:
            self._client.create_vector_name(_name(collection), space.name, _config(space))

    def drop(self, collection: str) -> None:
        self._client.delete_collection(_name(collection))
        self._known.pop(collection, None)

    def replace(self, collection: str, items: Collection[str], points: Sequence[Point]) -> None:
        made = [
            models.PointStruct(
                id=p.id, vector={name: _to_qdrant(v) for name, v in p.vectors.items()}, payload=p.payload
            )
            for p in points
        ]
        if made:
            self._client.upsert(_name(collection), made)
        kept: list[models.Condition] = [models.HasIdCondition(has_id=[p.id for p in points])] if points else []
        self._client.delete(_name(collection), models.Filter(must=[_of_items(items)], must_not=kept))

    def set_fields(self, collection: str, item: str, fields: Fields) -> None:
        self._client.set_payload(_name(collection), {FIELDS: fields}, models.Filter(must=[_of_items([item])]))

    def flush(self, collection: str) -> None:
        """Each write has waited until the server logged and applied it."""

    def nearest(
        self, collection: str, space: Space, query: Array, limit: int, items: Collection[str] | None = None
    ) -> list[Match]:
        if not self._has(collection, space):
            return []
        # Without a corpus, IDF would go on counting deleted points.
        corpus = models.SearchParams(idf=models.IdfCorpusParams(corpus=models.Filter()))
        found: list[Any] = self._client.query_points(
            _name(collection),
            _to_qdrant(query),
            using=space.name,
            query_filter=None if items is None else models.Filter(must=[_of_items(items)]),
            search_params=corpus if space.idf else None,
            limit=limit,
            with_payload=[ITEM, PIECE],
        ).points
        return [Match(point.payload[ITEM], point.payload[PIECE], point.score) for point in found]

    def sample(self, collection: str, space: Space, size: int) -> list[str]:
        if not self._has(collection, space):
            return []
        having = models.Filter(must=[models.HasVectorCondition(has_vector=space.name)])
        records, _ = self._client.scroll(_name(collection), having, limit=size, with_payload=False)
        return [str(record.id) for record in records]

    def scores(self, collection: str, space: Space, query: Dense, points: Sequence[str]) -> list[float]:
        if not self._has(collection, space):
            return []
        found = self._client.query_points(
            _name(collection),
            query.tolist(),
            using=space.name,
            query_filter=models.Filter(must=[models.HasIdCondition(has_id=list(points))]),
            search_params=models.SearchParams(exact=True),
            limit=len(points),
            with_payload=False,
        )
        return [point.score for point in found.points]

    def dense_vectors(self, collection: str, space: Space, points: Sequence[str]) -> list[Dense]:
        if not (points and self._has(collection, space)):
            return []
        found: list[Any] = self._client.retrieve(_name(collection), points, False, [space.name])
        return [np.array(record.vector[space.name], np.float32) for record in found if record.vector]

    def points(self, collection: str, items: Collection[str]) -> list[Point]:
        found = self._scroll(collection, models.Filter(must=[_of_items(items)]), with_vector=True)
        return list(map(read_point, found))

    def items(self, collection: str) -> Iterator[str]:
        return (point.payload[ITEM] for point in self._scroll(collection, None, with_vector=False))

    def close(self) -> None:
        self._client.close()

    def _scroll(self, collection: str, only: models.Filter | None, *, with_vector: bool) -> Iterator[Any]:
        name, offset, shown = _name(collection), None, [ITEM, PART, PIECE]
        while self._client.collection_exists(name):
            found, offset = self._client.scroll(name, only, SCROLL_PAGE, None, offset, shown, with_vector)
            yield from found
            if offset is None:
                return

    def _has(self, collection: str, space: Space) -> bool:
        if space.name not in self._known.get(collection, ()) and self._client.collection_exists(_name(collection)):
            params = self._client.get_collection(_name(collection)).config.params
            dense = params.vectors if isinstance(params.vectors, dict) else {}
            self._known[collection] = {*dense, *(params.sparse_vectors or ())}
        return space.name in self._known.get(collection, ())


def _name(collection: str) -> str:
    return f"crosslens-{collection}"


def _config(space: Space) -> models.VectorNameConfig:
    if space.dimensions:
        half = models.VectorStorageDatatype.FLOAT16
        dense = models.DenseVectorConfig(size=space.dimensions, distance=models.Distance.DOT, datatype=half)
        return models.DenseVectorNameConfig(dense=dense)
    modifier = models.Modifier.IDF if space.idf else None
    return models.SparseVectorNameConfig(sparse=models.SparseVectorConfig(modifier=modifier))


def _of_items(items: Collection[str]) -> models.FieldCondition:
    return models.FieldCondition(key=ITEM, match=models.MatchAny(any=list(items)))


def _to_qdrant(vector: Array) -> Any:
    if isinstance(vector, Sparse):
        return models.SparseVector(indices=vector.indices.tolist(), values=vector.values.tolist())
    return vector.tolist()
