"""Spaces, vectors, indexes and conditions as Qdrant Edge's objects."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import qdrant_edge as edge
from qdrant_edge import UpdateOperation as Update

from crosslens.tensors import Array, Sparse
from crosslens_index.stores.conditions import Condition
from crosslens_index.stores.contract import Space

_HALF = edge.VectorStorageDatatype.Float16
_INDEXES: dict[str, Any] = {
    "keyword": edge.KeywordIndexParams,
    "integer": partial(edge.IntegerIndexParams, lookup=True, range=False),
    "float": edge.FloatIndexParams,
    "geo": edge.GeoIndexParams,
}
_QUANTISATIONS: dict[str, Any] = {
    "int8": edge.ScalarQuantizationConfig(edge.ScalarType.Int8, memory=edge.Memory.Pinned),
    "binary": edge.BinaryQuantizationConfig(
        query_encoding=edge.BinaryQuantizationQueryEncoding.Scalar8Bits, memory=edge.Memory.Pinned
    ),
    # A byte for every four dimensions.
    "product": edge.ProductQuantizationConfig(edge.CompressionRatio.X16, memory=edge.Memory.Pinned),
}


def config(spaces: Sequence[Space], **settings: Any) -> edge.EdgeConfig:
    dense = {s.name: _dense(s, s.dimensions) for s in spaces if s.dimensions}
    sparse = {s.name: edge.EdgeSparseVectorParams(modifier=_modifier(s)) for s in spaces if not s.dimensions}
    return edge.EdgeConfig(vectors=dense, sparse_vectors=sparse, **settings)


def new_space(space: Space) -> Update:
    if space.dimensions:
        return Update.create_dense_vector(space.name, space.dimensions, _distance(space), datatype=_HALF)
    return Update.create_sparse_vector(space.name, _modifier(space))


def new_index(key: str, type: str) -> Update:
    """Mapped from disk, so that a shard opens quickly. Extra graph links for each value would slow a build."""
    return Update.create_field_index(key, _INDEXES[type](enable_hnsw=False, memory=edge.Memory.Cached))


def vector(array: Array) -> Any:
    if isinstance(array, Sparse):
        return edge.SparseVector(array.indices.tolist(), array.values.tolist())
    # Edge reads a memoryview faster than a list or an array.
    return np.require(array, np.float32, ["C", "A"]).data


def where(condition: Condition) -> Any:
    match condition:
        case {"key": key, "match": {"any": values}}:
            return edge.FieldCondition(key, match=edge.MatchAny(values))
        case {"key": key, "range": bounds}:
            return edge.FieldCondition(key, range=edge.RangeFloat(**bounds))
        case {"key": key, "geo_radius": {"center": center, "radius": radius}}:
            return edge.FieldCondition(key, geo_radius=edge.GeoRadius(edge.GeoPoint(**center), radius))
        case {"nested": {"key": key, "filter": inner}}:
            return edge.NestedCondition(key, where(inner))
        case {"has_id": ids}:
            return edge.HasIdCondition(set(ids))
    clauses: dict[str, Any] = {clause: list(map(where, members)) for clause, members in condition.items()}
    return edge.Filter(**clauses)


def _dense(space: Space, size: int) -> edge.EdgeVectorParams:
    codes, memory = (_QUANTISATIONS[space.codes], edge.Memory.Cold) if space.codes else (None, None)
    return edge.EdgeVectorParams(size, _distance(space), datatype=_HALF, quantization_config=codes, memory=memory)


def _distance(space: Space) -> Any:
    return getattr(edge.Distance, space.distance)


def _modifier(space: Space) -> edge.Modifier | None:
    return edge.Modifier.Idf if space.idf else None
