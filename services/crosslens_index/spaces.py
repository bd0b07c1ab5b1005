"""The Qdrant vectors that a collection's settings call for."""

from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens.signals import stored_vectors
from crosslens_index.stores.contract import Space


def spaces_of(settings: CollectionSettings) -> dict[str, Space]:
    return {
        stored.name: Space(
            stored.name, None if stored.vector.sparse else settings.dimensions, stored.vector.idf, stored.details
        )
        for stored in stored_vectors(settings)
    }
