"""Ranked ids as hits, with their current fields and the part that matched."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from contextlib import suppress

from crosslens import names
from crosslens.errors import UnavailableError
from crosslens.internal.v1.records_pb2 import Frame, Passages, Record, StoredFile
from crosslens.pieces import Kind, picture_in, region_box, split
from crosslens.records import fields_of, passages_digest, pictures_of
from crosslens.v1.search_pb2 import Hit, Part
from crosslens.wiring.service import Context
from crosslens.wiring.storage.blobs import Blobs, content_key
from crosslens_gateway.pictures import expect_request
from crosslens_gateway.search.lists.lacking_words import settle
from crosslens_gateway.search.lists.pages import Listing
from crosslens_gateway.search.lists.ranked import Ranked, read_records
from crosslens_gateway.search.lists.word_boxes import word_boxes

_SOUND_SECONDS = 5


def hits_of(context: Context, listing: Listing, ranked: Sequence[Ranked]) -> Iterator[Hit]:
    query = listing.results.query
    records = read_records(context.peers, query.settings.id, ranked)
    settle(context.peers, query, ranked)
    boxes = {}
    with suppress(UnavailableError):  # The hits are the same without them.
        boxes = word_boxes(context.peers, query, ranked)
    for each in ranked:
        if record := records.get(each.id):
            part = _part(context, listing, record, each.piece)
            part.boxes.extend(boxes.get(each.id, ()))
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
    collection_id, (kind, number), part = listing.results.query.settings.id, split(piece), Part()
    pictures = pictures_of(record)
    if kind == Kind.PASSAGE or (kind is None and not pictures):
        part = _passage(context.blobs, collection_id, record, number)
    elif kind == Kind.SOUND:
        part.start_seconds, part.end_seconds = number, number + _SOUND_SECONDS
    elif kind == Kind.REGION:
        x, y, width, height = region_box(number)
        part.boxes.add(x=x, y=y, width=width, height=height)
    if (shown := _picture_shown(record, pictures, piece, part)) is not None:
        part.picture = names.picture_name(listing.collection, record.id, shown)
        expect_request(part.picture, collection_id, pictures[shown].digest)
    if record.HasField("recording") and not part.HasField("start_seconds"):
        frame = (
            Frame() if shown is None or shown < len(record.pictures) else record.frames[shown - len(record.pictures)]
        )
        part.start_seconds, part.end_seconds = _rounded(frame.start_seconds, frame.end_seconds or _SOUND_SECONDS)
    return part


def _passage(blobs: Blobs, collection_id: str, record: Record, number: int) -> Part:
    kept = (digest := passages_digest(record)) and blobs.read(content_key(collection_id, "passages", digest))
    passages = Passages.FromString(kept or b"")
    part = Part(passage="".join(passages.texts[number : number + 1]))
    if number < len(passages.start_seconds):
        part.start_seconds, part.end_seconds = _rounded(passages.start_seconds[number], passages.end_seconds[number])
    return part


def _picture_shown(record: Record, pictures: Sequence[StoredFile], piece: int, part: Part) -> int | None:
    """A moment of a video shows the frame that it has."""
    shown = picture_in(piece)
    if shown is None and record.frames and part.HasField("start_seconds"):
        begun = bisect(record.frames, part.start_seconds, key=lambda frame: frame.start_seconds)
        shown = len(record.pictures) + max(begun - 1, 0)
    if shown is None or shown >= len(pictures):
        return next((n for n, each in enumerate(pictures) if each.digest), None)
    return shown


def _rounded(start: float, end: float) -> tuple[float, float]:
    return round(start, 3), round(end, 3)
