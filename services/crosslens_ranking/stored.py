"""Reads stored items' records, vectors and thumbnails."""

from collections.abc import Iterator, Sequence
from itertools import batched

from crosslens.internal.v1.ledger_pb2 import ListRecordsRequest, ReadRecordsRequest
from crosslens.internal.v1.points_pb2 import ReadVectorsRequest
from crosslens.internal.v1.records_pb2 import CollectionSettings, Record
from crosslens.tensors import Dense, values_of
from crosslens.wiring.rpc.peers import Peers
from crosslens.wiring.storage.blobs import Blobs, content_key

_AT_ONCE = 500


def read_vectors(peers: Peers, settings: CollectionSettings, vector: str, ids: Sequence[str]) -> dict[str, Dense]:
    """Of those items whose head has one."""
    found: dict[str, Dense] = {}
    for some in batched(ids, _AT_ONCE):
        read = peers.points.ReadVectors(ReadVectorsRequest(settings=settings, vector=vector, ids=some))
        found.update(zip(read.ids, values_of(read.vectors).reshape(len(read.ids), -1) if read.ids else (), strict=True))
    return found


def read_records(peers: Peers, collection_id: str, ids: Sequence[str]) -> list[Record]:
    requests = (ReadRecordsRequest(collection_id=collection_id, ids=some) for some in batched(ids, _AT_ONCE))
    return [record for request in requests for record in peers.ledger.ReadRecords(request).records]


def record_pages(peers: Peers, collection_id: str) -> Iterator[Sequence[Record]]:
    request = ListRecordsRequest(collection_id=collection_id)
    while records := peers.ledger.ListRecords(request).records:
        yield records
        request.after = records[-1].id


def read_thumbnail(blobs: Blobs, collection_id: str, digest: str) -> bytes | None:
    return blobs.read(content_key(collection_id, "thumbnails", digest))
