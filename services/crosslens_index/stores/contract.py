"""What the index asks of Qdrant. One test suite holds both adapters to it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple, Protocol

import numpy as np
import xxhash

from crosslens.fields import Fields
from crosslens.filters.tree import EVERYTHING, Filter
from crosslens.tensors import Array, Dense, Sparse, dense
from crosslens_index.stores.payloads import (
    COLUMN_INDEXES,
    KEYWORDS,
    NAMES,
    ROWS,
    IndexType,
    Payload,
    column_indexes,
    payload_of,
)

ITEM, PIECE, PART = "item", "piece", "part"
SCROLL_PAGE = 512
SEARCH_BREADTH = 256
"""How many candidates a walk of the HNSW graph keeps, at least."""
EXACT_IDF_POINTS = 50_000
"""Below this size IDF leaves out deleted points, at the cost of a pass over all. Above, they count until a build."""
OVERSAMPLING = 4
"""How many candidates are scored exactly for each match, where a search goes by coarse codes or by another distance."""
_LEAST_RESCORED = 100
_INT8_FROM_DIMENSIONS = 256
FIXED_INDEXES: Mapping[str, IndexType] = {
    ITEM: "keyword",
    PART: "integer",
    NAMES: "keyword",
    f"{ROWS}[].{KEYWORDS}": "integer",
}


def point_id(item: str, part: int) -> str:
    """A hash, so that the points with the lowest ids are a fair sample."""
    digits = xxhash.xxh3_128_hexdigest(f"{part}/{item}".encode())
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"


@dataclass(frozen=True)
class Space:
    """A named vector. It is sparse if it has no dimensions."""

    name: str
    dimensions: int | None
    idf: bool = False
    details: str | None = None
    """A sparse vector that comes with each match."""
    norm: float | None = None
    """With none, a score is a dot product. With p, it is minus the Minkowski distance of order p."""
    quantisation: str = ""
    """With "int8", "binary" or "product", Qdrant searches codes in memory and rescores from vectors on disk."""

    @property
    def codes(self) -> str:
        """Its quantisation, which is int8 for a long vector that is scored by dot product and names none."""
        long = self.norm is None and (self.dimensions or 0) >= _INT8_FROM_DIMENSIONS
        return self.quantisation or ("int8" if long else "")

    @property
    def distance(self) -> str:
        """Qdrant's name for the measure that is nearest to the space's own."""
        return "Dot" if self.norm is None else "Manhattan" if self.norm < 1.5 else "Euclid"

    @property
    def rescored(self) -> bool:
        """Whether Qdrant lacks the measure, so that its results are only candidates."""
        return self.norm not in (None, 1, 2)

    @property
    def names(self) -> set[str]:
        """The vectors without which it cannot be searched."""
        return {self.name, *self.fetched}

    @property
    def fetched(self) -> list[str]:
        """The vectors that a search needs of each result."""
        return ([self.name] if self.rescored else []) + ([self.details] if self.details else [])

    def candidates(self, limit: int) -> int:
        return max(OVERSAMPLING * limit, SEARCH_BREADTH) if self.rescored else limit

    def oversampling(self, wanted: int) -> float:
        """Int8 codes only swap near neighbours, and each candidate that is rescored may be a read from disk."""
        return OVERSAMPLING if self.quantisation in ("binary", "product") else max(1, _LEAST_RESCORED / max(wanted, 1))

    def scores(self, vectors: Dense, query: Dense) -> Dense:
        """What a search would score each row."""
        if self.norm is None:
            return vectors @ query
        # High powers leave the range of float32.
        offsets = np.subtract(vectors, query, dtype=np.float64)
        return np.asarray(-np.linalg.norm(offsets, self.norm, axis=-1), np.float32)


@dataclass(frozen=True)
class Point:
    """One part of an item. Part 0 is the head."""

    item: str
    part: int
    piece: int
    """What it stands for, as `crosslens.pieces` numbers it."""
    vectors: Mapping[str, Array]
    fields: Fields

    @property
    def id(self) -> str:
        return point_id(self.item, self.part)


def payloads_of(points: Sequence[Point]) -> tuple[list[Payload], dict[str, IndexType]]:
    """Each point's payload, and the indexes that they call for. The parts of an item share its fields."""
    shared = {item: payload_of(item, fields) for item, fields in {p.item: p.fields for p in points}.items()}
    payloads = [{ITEM: p.item, PIECE: p.piece, PART: p.part, **shared[p.item]} for p in points]
    return payloads, column_indexes(shared.values())


def indexes_to_add(present: Collection[str], wanted: Mapping[str, IndexType]) -> dict[str, IndexType]:
    """Those that are missing and that there is room for. A column with no index is filtered rightly, but slowly."""
    room = max(0, len(FIXED_INDEXES) + COLUMN_INDEXES - len(present))
    return {key: wanted[key] for key in [key for key in wanted if key not in present][:room]}


def read_point(found: Any) -> Point:
    """From a record of either library, which name their attributes alike."""
    vectors: dict[str, Array] = {
        name: dense(vector)
        if isinstance(vector, list)
        else Sparse(np.array(vector.indices, np.uint32), np.array(vector.values, np.float32))
        for name, vector in (found.vector or {}).items()
    }
    return Point(found.payload[ITEM], found.payload[PART], found.payload[PIECE], vectors, {})


class Match(NamedTuple):
    item: str
    piece: int
    score: float
    details: Mapping[int, float] | None = None


def best_matches(found: Iterable[Any], space: Space, query: Any, limit: int) -> list[Match]:
    """From the results of either library, which give a distance as a positive score."""
    matches, sign, rescored = [], 1 if space.norm is None else -1, space.rescored
    for each in found:
        payload, vectors = each.payload, each.vector if space.details or rescored else None
        score = float(space.scores(dense(vectors[space.name]), query)) if vectors and rescored else sign * each.score
        details = vectors and vectors.get(space.details)
        details = dict(zip(details.indices, details.values, strict=True)) if details else None
        matches.append(Match(payload[ITEM], payload[PIECE], score, details))
    return sorted(matches, key=attrgetter("score"), reverse=True)[:limit]


class VectorStore(Protocol):
    """Reads of a collection or a space that does not exist find nothing."""

    def ensure(self, collection: str, spaces: Sequence[Space]) -> None:
        """Create the collection and those of the spaces that it lacks. Only this call reads a space's length."""

    def spaces(self, collection: str) -> set[str]: ...

    def drop(self, collection: str) -> None: ...

    def drop_space(self, collection: str, name: str) -> None:
        """Remove the vector from every point, if the collection has it. The points stay."""

    def replace(self, collection: str, items: Collection[str], points: Sequence[Point]) -> None:
        """Make `points` the only points of `items`."""

    def set_fields(self, collection: str, item: str, fields: Fields) -> None:
        """Replace the fields in all of an item's points, and leave their vectors alone."""

    def flush(self, collection: str) -> None:
        """Return once everything written so far would outlast a crash."""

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
        """The best parts of the items that pass the filter. Among given `items`, the search is exact."""

    def heads(self, collection: str, filter: Filter, limit: int, items: Collection[str] | None = None) -> list[Match]:
        """The heads that pass the filter, of all items or of the given ones, by point id and with a score of 0."""

    def field_names(self, collection: str, limit: int) -> list[str]:
        """The paths that items have, as a filter spells them, the commonest first."""

    def sample(self, collection: str, space: Space, size: int) -> list[str]:
        """The lowest ids among the points that have the vector."""

    def dense_vectors(self, collection: str, space: Space, points: Sequence[str]) -> list[tuple[str, Dense]]:
        """The item and the vector of those of the points that have one."""

    def points(self, collection: str, items: Collection[str]) -> list[Point]:
        """The points of the given items, with their vectors and without their fields."""

    def items(self, collection: str, heads_passing: Filter | None = None) -> Iterator[str]:
        """The item of every point, or of every head that passes the filter, by point id."""

    def close(self) -> None: ...
