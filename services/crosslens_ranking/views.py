"""Reads what learners know of stored items."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from crosslens.fields import weighted
from crosslens.internal.v1.ledger_pb2 import ListRecordsRequest, ReadRecordsRequest
from crosslens.internal.v1.points_pb2 import ReadVectorsRequest
from crosslens.internal.v1.records_pb2 import CollectionSettings, Record
from crosslens.records import texts_in
from crosslens.tensors import Dense, values_of
from crosslens.wiring.rpc.peers import Peers
from crosslens.words.splitting import words_in
from crosslens.words.stop_words import stop_words

_AT_ONCE = 500
_CHARACTERS = 2000


def read_vectors(peers: Peers, settings: CollectionSettings, vector: str, ids: Sequence[str]) -> dict[str, Dense]:
    """Of those items whose head has one."""
    found: dict[str, Dense] = {}
    for start in range(0, len(ids), _AT_ONCE):
        read = peers.points.ReadVectors(
            ReadVectorsRequest(settings=settings, vector=vector, ids=ids[start : start + _AT_ONCE])
        )
        found.update(zip(read.ids, values_of(read.vectors).reshape(len(read.ids), -1) if read.ids else (), strict=True))
    return found


def as_views(vectors: Mapping[str, Mapping[str, Dense]], ids: Sequence[str]) -> dict[str, Dense]:
    """A matrix for each vector that some item has, with zeros for the others."""
    blanks = {name: np.zeros_like(next(iter(found.values()))) for name, found in vectors.items() if found}
    return {name: np.array([vectors[name].get(item, blank) for item in ids]) for name, blank in blanks.items()}


def read_records(peers: Peers, collection_id: str, ids: Sequence[str]) -> list[Record]:
    steps = (ids[start : start + _AT_ONCE] for start in range(0, len(ids), _AT_ONCE))
    requests = (ReadRecordsRequest(collection_id=collection_id, ids=some) for some in steps)
    return [record for request in requests for record in peers.ledger.ReadRecords(request).records]


def record_pages(peers: Peers, collection_id: str) -> Iterator[Sequence[Record]]:
    request = ListRecordsRequest(collection_id=collection_id)
    while records := peers.ledger.ListRecords(request).records:
        yield records
        request.after = records[-1].id


def words_of(record: Record, settings: CollectionSettings, without: str) -> list[str]:
    texts = weighted((each for each in texts_in(record) if each.path[0] != without), settings.tuning.field_weights)
    dropped = stop_words(settings.tuning.language)
    return [word for word in words_in("\n".join(text for text, _ in texts)[:_CHARACTERS]) if word not in dropped]
