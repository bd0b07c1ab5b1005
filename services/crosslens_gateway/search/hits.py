"""Ranked ids as hits, with their current fields and the part that matched."""

from collections.abc import Iterator, Sequence

from crosslens import names
from crosslens.internal.v1.ledger_pb2 import ReadRecordsRequest
from crosslens.v1.search_pb2 import Hit, Part
from crosslens.wiring.service import Context
from crosslens_gateway.search.fusion import Ranked
from crosslens_gateway.search.pages import Listing


def hits_of(context: Context, listing: Listing, ranked: Sequence[Ranked]) -> Iterator[Hit]:
    wanted = ReadRecordsRequest(collection_id=listing.results.query.settings.id, ids=[each.id for each in ranked])
    records = {record.id: record for record in context.peers.ledger.ReadRecords(wanted).records}
    for each in ranked:
        if each.id in records:
            picture = names.picture_name(listing.collection, each.id, each.piece) if each.piece >= 0 else ""
            fields, part = records[each.id].fields, Part(picture=picture)
            yield Hit(id=each.id, score=each.score, fields=fields, signals=each.signals, part=part)
