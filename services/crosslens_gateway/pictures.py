"""The bytes of an item's pictures."""

import filetype
from google.api.httpbody_pb2 import HttpBody

from crosslens import names
from crosslens.errors import NotFoundError
from crosslens.internal.v1.ledger_pb2 import GetSettingsRequest, ReadRecordsRequest
from crosslens.locations import blob_key
from crosslens.wiring.originals import read_original
from crosslens.wiring.service import Context


def read_picture(context: Context, name: str) -> HttpBody:
    collection, item_id, number = names.parse_picture(name, "name")
    collection_id = context.peers.ledger.GetSettings(GetSettingsRequest(collection=collection)).id
    records = context.peers.ledger.ReadRecords(ReadRecordsRequest(collection_id=collection_id, ids=[item_id])).records
    if not records or number >= len(records[0].pictures):
        raise NotFoundError(f'there is no picture {number} of an item "{item_id}"')
    picture = records[0].pictures[number]
    # A path that was never decoded may name any file on the server.
    if not (picture.digest or blob_key(picture.location)):
        raise NotFoundError(f'picture {number} of item "{item_id}" has not been read as a picture')
    try:
        data = read_original(picture.location, context.blobs)
    except OSError as error:
        raise NotFoundError(f'picture {number} of item "{item_id}" cannot be read: {error.strerror or error}') from None
    kind = filetype.image_match(data)
    return HttpBody(content_type=kind.mime if kind else "application/octet-stream", data=data)
