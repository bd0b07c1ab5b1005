"""The bytes of an item's pictures and its recording."""

import threading

import filetype
from cachetools import TTLCache
from google.api.httpbody_pb2 import HttpBody
from google.protobuf.wrappers_pb2 import BytesValue

from crosslens import limits, names
from crosslens.errors import InvalidArgumentError, NotFoundError, UnreadableFileError
from crosslens.internal.v1.image_pb2 import RenderSegmentRequest
from crosslens.internal.v1.ledger_pb2 import GetSettingsRequest, ReadRecordsRequest
from crosslens.internal.v1.records_pb2 import Record
from crosslens.locations import blob_key
from crosslens.records import pictures_of
from crosslens.v1.items_pb2 import GetRecordingRequest
from crosslens.wiring.service import Context
from crosslens.wiring.storage.blobs import content_key
from crosslens.wiring.storage.feature_cache import digest_of
from crosslens.wiring.storage.originals import read_original

# A page asks for its hits' thumbnails right after its search, and the ledger need not be asked again for each.
_recent: TTLCache[str, str] = TTLCache(10_000, 5)
_lock = threading.Lock()
_LATEST_SECONDS = 10**7


def expect_request(name: str, collection_id: str, digest: str) -> None:
    with _lock:
        _recent[name] = content_key(collection_id, "thumbnails", digest)


def read_picture(context: Context, name: str, *, thumbnail: bool = False, preview: bool = False) -> HttpBody:
    with _lock:
        key = _recent.get(name) if thumbnail else None
    if key and (data := context.blobs.read(key)):
        return HttpBody(content_type="image/jpeg", data=data)
    collection, item_id, number = names.parse_picture(name, "name")
    collection_id, record = _record(context, collection, item_id)
    if number >= len(pictures := pictures_of(record)):
        raise NotFoundError(f'there is no picture {number} of an item "{item_id}"')
    picture, label = pictures[number], f'picture {number} of item "{item_id}"'
    uploaded = bool(blob_key(picture.location))
    # A path that was never decoded may name any file on the server.
    if not (picture.digest or (uploaded and not thumbnail)):
        raise NotFoundError(f"{label} has not been read as a picture")
    if thumbnail:
        if data := context.blobs.read(content_key(collection_id, "thumbnails", picture.digest)):
            return HttpBody(content_type="image/jpeg", data=data)
        raise NotFoundError(f"{label} has lost its thumbnail; crosslens check makes it again")
    try:
        data = read_original(context, collection_id, picture, limits.PICTURE_BYTES)
    except UnreadableFileError:
        raise NotFoundError(f"{label} cannot be read now; its thumbnail can") from None
    if preview:
        return HttpBody(content_type="image/jpeg", data=context.peers.image.RenderPreview(BytesValue(value=data)).value)
    kind = filetype.image_match(data)
    if not (kind or uploaded or digest_of(data) == picture.digest):
        raise NotFoundError(f"{label} is no longer a picture")
    return HttpBody(content_type=kind.mime if kind else "application/octet-stream", data=data)


def read_segment(context: Context, request: GetRecordingRequest) -> HttpBody:
    collection, item_id = names.parse_item(request.parent, "parent")
    if not 0 <= request.start_seconds < _LATEST_SECONDS:
        raise InvalidArgumentError("start_seconds", f"{request.start_seconds} is not a moment of a recording")
    collection_id, record = _record(context, collection, item_id)
    if not record.recording.digest:  # A path that was never decoded may name any file on the server.
        raise NotFoundError(f'there is no recording of an item "{item_id}"')
    wanted = RenderSegmentRequest(
        collection_id=collection_id, recording=record.recording, start_seconds=request.start_seconds
    )
    return context.peers.image.RenderSegment(wanted)


def uploaded_recording(context: Context, name: str) -> bytes:
    """For an item that is put back as it was read."""
    _, record = _record(context, *names.parse_item(name.removesuffix("/recording"), "recording.name"))
    if not ((key := blob_key(record.recording.location)) and (data := context.blobs.read(key))):
        raise NotFoundError(f'there is no uploaded recording "{name}"')
    return data


def _record(context: Context, collection: str, item_id: str) -> tuple[str, Record]:
    """The collection's id, and the item's record or an empty one."""
    collection_id = context.peers.ledger.GetSettings(GetSettingsRequest(collection=collection)).id
    records = context.peers.ledger.ReadRecords(ReadRecordsRequest(collection_id=collection_id, ids=[item_id])).records
    return collection_id, records[0] if records else Record()
