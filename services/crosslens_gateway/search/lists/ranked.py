"""An item's place in a search's list."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from crosslens.internal.v1.ledger_pb2 import ReadRecordsRequest
from crosslens.internal.v1.records_pb2 import Record
from crosslens.v1.search_pb2 import Explanation
from crosslens.wiring.rpc.peers import Peers


@dataclass(slots=True)
class Ranked:
    id: str
    score: float = 0
    signals: dict[str, float] = field(default_factory=dict)
    piece: int = -1
    confident: bool = True
    lacking: str = ""
    """Words that would make it confident if its picture showed them."""
    explanation: Explanation | None = None
    grouped: list[str] = field(default_factory=list)


def best_first(ranked: Sequence[Ranked]) -> list[Ranked]:
    return sorted(ranked, key=lambda each: (-each.score, each.id))


def read_records(peers: Peers, collection_id: str, ranked: Sequence[Ranked]) -> dict[str, Record]:
    """Items that have been deleted since are missing."""
    wanted = ReadRecordsRequest(collection_id=collection_id, ids=[each.id for each in ranked])
    return {record.id: record for record in peers.ledger.ReadRecords(wanted).records}
