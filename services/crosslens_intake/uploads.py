"""Items put through the API. Uploaded pictures are on disk before the ledger accepts their item."""

import uuid
from pathlib import Path

from crosslens.internal.v1.ledger_pb2 import AcceptRequest, GetSettingsRequest
from crosslens.internal.v1.records_pb2 import Record, StoredFile
from crosslens.locations import blob_location, stamped
from crosslens.v1.items_pb2 import BatchPutItemsRequest, Picture
from crosslens.wiring.blobs import collection_prefix
from crosslens.wiring.feature_cache import digest_of
from crosslens.wiring.service import Context


def put_items(context: Context, request: BatchPutItemsRequest) -> None:
    ledger = context.peers.ledger
    collection_id = ledger.GetSettings(GetSettingsRequest(collection=request.parent, create=True)).id

    def keep(picture: Picture) -> StoredFile:
        if picture.path:
            return stamped(Path(picture.path).as_uri())
        key = f"{collection_prefix(collection_id)}/originals/{uuid.uuid4().hex}"
        context.blobs.write(key, picture.data, durable=True)
        return StoredFile(location=blob_location(key), stamp=digest_of(picture.data))

    records = [Record(id=item.id, fields=item.fields, pictures=map(keep, item.pictures)) for item in request.items]
    ledger.Accept(AcceptRequest(collection_id=collection_id, records=records))
