"""The Qdrant vectors that a collection's settings call for."""

from collections.abc import Sequence
from dataclasses import replace

from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens.signals.stored import written_vectors
from crosslens.tensors import Sparse
from crosslens_index.stores.contract import Point, Space, VectorStore


def spaces_of(settings: CollectionSettings) -> dict[str, Space]:
    """For reading. Only a vector that is written tells how long a dense one is."""
    return {
        stored.name: Space(stored.name, None if v.sparse else 1, v.idf, stored.details, v.norm, v.quantisation)
        for stored in written_vectors(settings)
        for v in [stored.vector]
    }


def make_room(store: VectorStore, settings: CollectionSettings, points: Sequence[Point]) -> list[Point]:
    """Create the spaces that the points need. They lose the vectors of versions that have gone since they were made."""
    spaces = spaces_of(settings)
    points = [
        p
        if p.vectors.keys() <= spaces.keys()
        else replace(p, vectors={n: p.vectors[n] for n in p.vectors if n in spaces})
        for p in points
    ]
    lengths = {name: len(v) for p in points for name, v in p.vectors.items() if not isinstance(v, Sparse)}
    needed = [
        replace(s, dimensions=lengths.get(name)) for name, s in spaces.items() if name in lengths or not s.dimensions
    ]
    store.ensure(settings.id, needed)
    return points


def drop_unused(store: VectorStore, settings: CollectionSettings) -> None:
    for name in store.spaces(settings.id) - spaces_of(settings).keys():
        store.drop_space(settings.id, name)
