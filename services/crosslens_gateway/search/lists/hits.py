"""Ranked ids as hits, with their current fields and the part that matched."""

from collections.abc import Iterator, Sequence

from crosslens import names
from crosslens.internal.v1.records_pb2 import Passages, Record
from crosslens.records import fields_of
from crosslens.v1.search_pb2 import Hit, Part
from crosslens.wiring.blobs import content_key
from crosslens.wiring.service import Context
from crosslens_gateway.pictures import expect_request
from crosslens_gateway.search.lists.pages import Listing
from crosslens_gateway.search.lists.ranked import Ranked, read_records


def hits_of(context: Context, listing: Listing, ranked: Sequence[Ranked]) -> Iterator[Hit]:
    records = read_records(context.peers, listing.results.query.settings.id, ranked)
    for each in ranked:
        if record := records.get(each.id):
            part = _part(context, listing, record, each.piece)
            yield Hit(
                id=each.id,
                score=each.score,
                fields=fields_of(record),
                signals=each.signals,
                part=part,
                confident=each.confident,
                explanation=each.explanation,
                grouped=each.grouped,
            )


def _part(context: Context, listing: Listing, record: Record, piece: int) -> Part:
    """A hit that no one piece accounts for shows the item's first."""
    passage = max(piece, 0) - len(record.pictures)
    if passage < 0:
        shown = piece if piece >= 0 else next((n for n, each in enumerate(record.pictures) if each.digest), None)
        if shown is None:
            return Part()
        name = names.picture_name(listing.collection, record.id, shown)
        expect_request(name, listing.results.query.settings.id, record.pictures[shown].digest)
        return Part(picture=name)
    if not record.document.digest:
        return Part()
    kept = context.blobs.read(content_key(listing.results.query.settings.id, "passages", record.document.digest))
    return Part(passage="".join(Passages.FromString(kept or b"").texts[passage : passage + 1]))
