"""A Qdrant server or cluster, through qdrant-client. Other replicas of the index may be changing it too."""

import json
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import httpx
from qdrant_client import QdrantClient, models
from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse

from crosslens.errors import InvalidArgumentError, UnavailableError
from crosslens.fields import Fields
from crosslens.filters.tree import EVERYTHING, Filter
from crosslens.tensors import Array, Dense, Sparse, dense
from crosslens_index.stores import conditions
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
    indexes_to_add,
    payloads_of,
    read_point,
)
from crosslens_index.stores.payloads import NAMES, IndexType, Payload, column_indexes, payload_of

TIMEOUT = httpx.Timeout(30, connect=3)
REQUEST_BYTES = 8 << 20
"""Well under the 32 MB that a server takes, and few enough points to be applied within the timeout."""

_NUMBER_BYTES = 25
"""The longest that a float is in JSON, with its comma."""
_ORDERING = models.WriteOrdering.MEDIUM
"""Through each shard's leader, so that a write which timed out and the next reach all copies in one order."""
_INDEXES: dict[IndexType, Any] = {
    "keyword": models.KeywordIndexParams,
    "integer": partial(models.IntegerIndexParams, lookup=True, range=False),
    "float": models.FloatIndexParams,
    "geo": models.GeoIndexParams,
}
_PINNED = models.Memory.PINNED
_QUANTISATIONS: dict[str, models.QuantizationConfig] = {
    "int8": models.ScalarQuantization(
        scalar=models.ScalarQuantizationConfig(type=models.ScalarType.INT8, memory=_PINNED)
    ),
    "binary": models.BinaryQuantization(
        binary=models.BinaryQuantizationConfig(
            query_encoding=models.BinaryQuantizationQueryEncoding.SCALAR8BITS, memory=_PINNED
        )
    ),
    "product": models.ProductQuantization(
        product=models.ProductQuantizationConfig(compression=models.CompressionRatio.X16, memory=_PINNED)
    ),
}


def connect(url: str, api_key: str | None) -> ServerStore:
    """Makes no request, so the server need not be up. While it is not, every call raises UnavailableError."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Api key is used with an insecure")  # Usual on a private network.
            client = QdrantClient(
                url=url,
                api_key=api_key or None,
                check_compatibility=False,
                cloud_inference=True,  # Nothing is sent to be embedded. This spares a search of each request for it.
                # The server closes a connection that is idle for 5 s, and a request that met that would be lost.
                limits=httpx.Limits(max_connections=None, max_keepalive_connections=64, keepalive_expiry=2),
            )
    except ValueError as error:
        raise InvalidArgumentError("CROSSLENS_QDRANT_URL", f"{error}; give one such as http://qdrant:6333") from None
    client.http.client.add_middleware(_send)
    return ServerStore(client)


@dataclass(frozen=True)
class _Schema:
    spaces: set[str]
    quantised: set[str]
    indexes: set[str]
    size: int


class ServerStore:
    """A read trusts the schema last seen until it fails. `ensure`, which comes before writes, always looks again."""

    def __init__(self, client: QdrantClient) -> None:
        self._client = client
        self._seen: dict[str, _Schema] = {}

    def ensure(self, collection: str, spaces: Sequence[Space]) -> None:
        schema = self._look(collection) or self._create(collection)
        self._add_indexes(collection, FIXED_INDEXES)
        for space in spaces:
            if space.name not in schema.spaces:
                self._add_space(collection, space)
            # A step of its own, so whoever made the space may not have got this far.
            if space.codes and space.name not in schema.quantised:
                codes = _QUANTISATIONS[space.codes]
                change = models.VectorParamsDiff(quantization_config=codes, memory=models.Memory.COLD)
                self._client.update_collection(_name(collection), vectors_config={space.name: change})

    def spaces(self, collection: str) -> set[str]:
        schema = self._look(collection)
        return set(schema.spaces) if schema else set()

    def drop_space(self, collection: str, name: str) -> None:
        if name in self.spaces(collection):
            with _unless(lambda: name not in self.spaces(collection)):
                _applied(self._client.delete_vector_name(_name(collection), name, ordering=_ORDERING))
            self._seen.pop(collection, None)

    def drop(self, collection: str) -> None:
        with _unless(lambda: not self._look(collection)):
            self._client.delete_collection(_name(collection))
        self._seen.pop(collection, None)

    def replace(self, collection: str, items: Collection[str], points: Sequence[Point]) -> None:
        payloads, indexes = payloads_of(points)
        self._add_indexes(collection, indexes)
        for request in _requests(points, payloads):
            _applied(self._client.upsert(_name(collection), request, ordering=_ORDERING))
        kept = [{"has_id": [p.id for p in points]}] if points else []
        leftovers = _where(conditions.parts(items) | {"must_not": kept})
        _applied(self._client.delete(_name(collection), leftovers, ordering=_ORDERING))

    def set_fields(self, collection: str, item: str, fields: Fields) -> None:
        payload, parts = payload_of(item, fields), _where(conditions.parts([item]))
        self._add_indexes(collection, column_indexes([payload]))
        _applied(self._client.set_payload(_name(collection), payload, parts, ordering=_ORDERING))

    def flush(self, collection: str) -> None:
        """Each write has waited until the server logged and applied it."""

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
        if not limit or not self._has(collection, space.names):  # A server refuses a limit of 0.
            return []
        only = conditions.parts(items, filter, left_out)
        passing, wanted = _where(only) if only else None, space.candidates(limit)
        if space.rescored and items is not None:
            with self._unless_dropped(collection):
                wanted = max(limit, self._client.count(_name(collection), passing).count)
        small = not (schema := self._seen.get(collection)) or schema.size < EXACT_IDF_POINTS
        params = models.SearchParams(
            hnsw_ef=max(wanted, SEARCH_BREADTH),
            exact=items is not None,
            quantization=models.QuantizationSearchParams(rescore=True, oversampling=space.oversampling(wanted)),
            acorn=models.AcornSearchParams(enable=True, max_selectivity=1),
            idf=models.IdfCorpusParams(corpus=models.Filter()) if space.idf and small else None,
        )
        with self._unless_dropped(collection, space.names):
            found = self._client.query_points(
                _name(collection),
                _to_qdrant(query),
                using=space.name,
                query_filter=passing,
                search_params=params,
                limit=wanted,
                with_payload=[ITEM, PIECE],
                with_vectors=space.fetched or False,
            )
            return best_matches(found.points, space, query, limit)
        return []

    def heads(self, collection: str, filter: Filter, limit: int, items: Collection[str] | None = None) -> list[Match]:
        found: list[Any] = []
        if limit and self._has(collection):
            with self._unless_dropped(collection):
                only = _where(conditions.heads(items, filter))
                found = self._client.scroll(_name(collection), only, limit, with_payload=[ITEM, PIECE])[0]
        return [Match(head.payload[ITEM], head.payload[PIECE], 0) for head in found]

    def field_names(self, collection: str, limit: int) -> list[str]:
        if limit and self._has(collection):
            # A facet needs its index, which a new collection gets before its first point.
            with _unless(lambda: not (schema := self._look(collection)) or NAMES not in schema.indexes):
                # Without a filter, a facet would go on counting deleted points.
                found = self._client.facet(_name(collection), NAMES, _where(conditions.heads(None, EVERYTHING)), limit)
                return [str(hit.value) for hit in found.hits if hit.count]
        return []

    def sample(self, collection: str, space: Space, size: int) -> list[str]:
        found: list[Any] = []
        if size and self._has(collection, space.names):
            with self._unless_dropped(collection, space.names):
                having = models.Filter(must=[models.HasVectorCondition(has_vector=space.name)])
                found = self._client.scroll(_name(collection), having, limit=size, with_payload=False)[0]
        return [str(record.id) for record in found]

    def dense_vectors(self, collection: str, space: Space, points: Sequence[str]) -> list[tuple[str, Dense]]:
        found: list[Any] = []
        if points and self._has(collection, space.names):
            with self._unless_dropped(collection, space.names):
                found = self._client.retrieve(_name(collection), points, [ITEM], [space.name])
        return [(each.payload[ITEM], dense(each.vector[space.name])) for each in found if each.vector]

    def points(self, collection: str, items: Collection[str]) -> list[Point]:
        found = self._scroll(collection, _where(conditions.parts(items)), with_vector=True)
        return list(map(read_point, found))

    def items(self, collection: str, heads_passing: Filter | None = None) -> Iterator[str]:
        only = None if heads_passing is None else _where(conditions.heads(None, heads_passing))
        return (each.payload[ITEM] for each in self._scroll(collection, only, with_vector=False))

    def close(self) -> None:
        self._client.close()

    def _scroll(self, collection: str, only: models.Filter | None, *, with_vector: bool) -> Iterator[Any]:
        name, offset, shown = _name(collection), None, [ITEM, PART, PIECE]
        if self._has(collection):
            with self._unless_dropped(collection):
                while True:
                    found, offset = self._client.scroll(name, only, SCROLL_PAGE, None, offset, shown, with_vector)
                    yield from found
                    if offset is None:
                        return

    def _look(self, collection: str) -> _Schema | None:
        with _unless(lambda: not self._client.collection_exists(_name(collection))):
            found = self._client.get_collection(_name(collection))
            params = found.config.params
            dense = params.vectors if isinstance(params.vectors, dict) else {}
            quantised = {name for name, each in dense.items() if each.quantization_config}
            schema = _Schema(
                {*dense, *(params.sparse_vectors or ())}, quantised, set(found.payload_schema), found.points_count or 0
            )
            self._seen[collection] = schema
            return schema
        self._seen.pop(collection, None)
        return None

    def _create(self, collection: str) -> _Schema:
        """Its shards and copies are as many as the server's settings say."""
        # Strict mode, which Qdrant Cloud turns on, would refuse a filter on a column that got no index.
        lenient = models.StrictModeConfig(enabled=False)
        with _unless(lambda: self._client.collection_exists(_name(collection))):
            self._client.create_collection(_name(collection), vectors_config={}, strict_mode_config=lenient)
        return self._existing(collection)

    def _existing(self, collection: str) -> _Schema:
        if schema := self._seen.get(collection) or self._look(collection):
            return schema
        raise UnavailableError(f"Qdrant has no collection {_name(collection)} at the moment")

    def _add_space(self, collection: str, space: Space) -> None:
        with _unless(lambda: space.name in self.spaces(collection)):
            _applied(self._client.create_vector_name(_name(collection), space.name, _config(space), ordering=_ORDERING))

    def _add_indexes(self, collection: str, wanted: Mapping[str, IndexType]) -> None:
        """As on Edge: mapped from disk, and without graph links for each value. To add one twice does no harm."""
        present = self._existing(collection).indexes
        for key, type in indexes_to_add(present, wanted).items():
            params = _INDEXES[type](type=type, enable_hnsw=False, memory=models.Memory.CACHED)
            _applied(self._client.create_payload_index(_name(collection), key, params, ordering=_ORDERING))
            present.add(key)

    def _has(self, collection: str, names: Collection[str] = ()) -> bool:
        return _holds(self._seen.get(collection), names) or _holds(self._look(collection), names)

    def _unless_dropped(self, collection: str, names: Collection[str] = ()) -> AbstractContextManager[None]:
        """A read may fail because its collection or space has just gone, and has then found nothing."""
        return _unless(lambda: not _holds(self._look(collection), names))


def _holds(schema: _Schema | None, names: Collection[str]) -> bool:
    return schema is not None and schema.spaces.issuperset(names)


@contextmanager
def _unless(excused: Callable[[], bool]) -> Iterator[None]:
    """Let a refusal pass if the server's state explains it, as when another replica has just made the same change."""
    try:
        yield
    except UnexpectedResponse, ValueError, KeyError:  # The last two are local mode's.
        if not excused():
            raise


def _send(request: httpx.Request, send: Callable[[httpx.Request], httpx.Response]) -> httpx.Response:
    """Whatever is no fault of the request makes its items wait, and not fail."""
    request.extensions["timeout"] = TIMEOUT.as_dict()
    server = f"Qdrant at {request.url.netloc.decode()}"
    try:
        response = send(request)
    except ResponseHandlingException as error:
        if isinstance(error.source, httpx.TransportError):
            raise UnavailableError(f"{server} does not answer: {error.source}") from error
        raise
    if response.status_code in (401, 403):
        raise UnavailableError(f"{server} refuses the key; check CROSSLENS_QDRANT_API_KEY")
    if response.status_code in (408, 429) or response.is_server_error:
        raise UnavailableError(f"{server} answers {response.status_code}: {response.text[:200]}")
    return response


def _applied(result: models.UpdateResult) -> None:
    """A server that tires of waiting for a write says so with a status of 200."""
    if result.status == models.UpdateStatus.WAIT_TIMEOUT:
        raise UnavailableError("Qdrant is behind with its writes")


def _requests(points: Sequence[Point], payloads: Sequence[Payload]) -> Iterator[list[models.PointStruct]]:
    by_item = {point.item: payload for point, payload in zip(points, payloads, strict=True)}
    payload_bytes = {item: len(json.dumps(payload)) for item, payload in by_item.items()}
    request: list[models.PointStruct] = []
    room = REQUEST_BYTES
    for point, payload in zip(points, payloads, strict=True):
        numbers = sum(2 * len(v.values) if isinstance(v, Sparse) else len(v) for v in point.vectors.values())
        size = payload_bytes[point.item] + _NUMBER_BYTES * numbers
        if request and size > room:
            yield request
            request, room = [], REQUEST_BYTES
        vectors = {name: _to_qdrant(vector) for name, vector in point.vectors.items()}
        request.append(models.PointStruct(id=point.id, vector=vectors, payload=payload))
        room -= size
    if request:
        yield request


def _name(collection: str) -> str:
    return f"crosslens-{collection}"


def _config(space: Space) -> models.VectorNameConfig:
    if space.dimensions:
        half = models.VectorStorageDatatype.FLOAT16
        dense = models.DenseVectorConfig(size=space.dimensions, distance=models.Distance(space.distance), datatype=half)
        return models.DenseVectorNameConfig(dense=dense)
    modifier = models.Modifier.IDF if space.idf else None
    return models.SparseVectorNameConfig(sparse=models.SparseVectorConfig(modifier=modifier))


def _where(condition: conditions.Condition) -> models.Filter:
    return models.Filter.model_validate(condition)


def _to_qdrant(vector: Array) -> Any:
    if isinstance(vector, Sparse):
        return models.SparseVector(indices=vector.indices.tolist(), values=vector.values.tolist())
    return vector.tolist()
