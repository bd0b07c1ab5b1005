"""Items put through the API. Uploaded pictures are on disk before the ledger accepts their item."""

import uuid
from pathlib import Path

import numpy as np

from crosslens.errors import InvalidArgumentError, NotFoundError, ResourceExhaustedError
from crosslens.internal.v1.intake_pb2 import PutOrder
from crosslens.internal.v1.ledger_pb2 import AcceptRequest, GetSettingsRequest, ReadRecordsRequest
from crosslens.internal.v1.records_pb2 import StoredFile
from crosslens.locations import blob_location, file_path, stamped
from crosslens.records import media_of
from crosslens.v1.items_pb2 import Picture, WriteItemsResponse
from crosslens.wiring.service import Context
from crosslens.wiring.storage.blobs import collection_prefix
from crosslens.wiring.storage.feature_cache import digest_of
from crosslens_intake.orders import check_path


def put_items(context: Context, order: PutOrder) -> WriteItemsResponse:
    ledger, request = context.peers.ledger, order.request
    collection_id = ledger.GetSettings(GetSettingsRequest(collection=request.parent, create=True)).id
    _check_paths(context, collection_id, order)

    def keep(picture: Picture) -> StoredFile:
        if not picture.data:
            return stamped(picture.url or Path(picture.path).as_uri(), confined=order.confined)
        key = f"{collection_prefix(collection_id)}/originals/{uuid.uuid4().hex}"
        context.blobs.write(key, picture.data, durable=True)
        written.append(key)
        return StoredFile(location=blob_location(key), stamp=digest_of(picture.data))

    written: list[str] = []
    try:
        wanted = AcceptRequest(collection_id=collection_id, digest=order.digest)
        for item in request.items:
            record = wanted.records.add(id=item.id, fields=item.fields, pictures=map(keep, item.pictures))
            if item.HasField("recording"):
                record.recording.CopyFrom(keep(item.recording))
            for name, vector in item.vectors.items():
                if vector.values:
                    record.vectors[name].values = np.array(vector.values, "<f4").tobytes()
        request.ClearField("items")
        wanted.rest.CopyFrom(request)
        accepted = ledger.Accept(wanted)
    except (OSError, ResourceExhaustedError, InvalidArgumentError, NotFoundError) as error:
        for key in written:
            context.blobs.delete(key)
        if isinstance(error, InvalidArgumentError | NotFoundError):
            raise
        raise ResourceExhaustedError(f"nothing was stored: {getattr(error, 'strerror', error)}") from None
    for key in written if accepted.duplicate else ():
        context.blobs.delete(key)
    return accepted


def _check_paths(context: Context, collection_id: str, order: PutOrder) -> None:
    """An item may keep a path that it has already, so that it can be put back as it was read."""
    ids = [item.id for item in order.request.items if any(picture.path for picture in (*item.pictures, item.recording))]
    if ids:
        stored = context.peers.ledger.ReadRecords(ReadRecordsRequest(collection_id=collection_id, ids=ids)).records
        known = {(record.id, file_path(picture.location)) for record in stored for picture in media_of(record)}
        for number, item in enumerate(order.request.items):
            for file in (*item.pictures, item.recording):
                if file.path and (item.id, Path(file.path)) not in known:
                    check_path(context.settings, file.path, f"items[{number}].pictures", confined=order.confined)
