"""The bytes of an item's pictures."""

import threading

import filetype
from cachetools import TTLCache
from google.api.httpbody_pb2 import HttpBody
from google.protobuf.wrappers_pb2 import BytesValue

from crosslens import limits, names
from crosslens.errors import NotFoundError
from crosslens.internal.v1.ledger_pb2 import GetSettingsRequest, ReadRecordsRequest
from crosslens.locations import blob_key
from crosslens.wiring.blobs import content_key
from crosslens.wiring.feature_cache import digest_of
from crosslens.wiring.originals import UnreadableFileError, read_original
from crosslens.wiring.service import Context

# A page asks for its hits' thumbnails right after its search, and the ledger need not be asked again for each.
_recent: TTLCache[str, str] = TTLCache(10_000, 5)
_lock = threading.Lock()


def expect_request(name: str, collection_id: str, digest: str) -> None:
    with _lock:
        _recent[name] = content_key(collection_id, "thumbnails", digest)


def read_picture(context: Context, name: str, *, thumbnail: bool = False, preview: bool = False) -> HttpBody:
    with _lock:
        key = _recent.get(name) if thumbnail else None
    if key and (data := context.blobs.read(key)):
        return HttpBody(content_type="image/jpeg", data=data)
    collection, item_id, number = names.parse_picture(name, "name")
    collection_id = context.peers.ledger.GetSettings(GetSettingsRequest(collection=collection)).id
    records = context.peers.ledger.ReadRecords(ReadRecordsRequest(collection_id=collection_id, ids=[item_id])).records
    if not records or number >= len(records[0].pictures):
        raise NotFoundError(f'there is no picture {number} of an item "{item_id}"')
    picture, label = records[0].pictures[number], f'picture {number} of item "{item_id}"'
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
