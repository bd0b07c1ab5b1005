"""The public item methods. A method for one item is its batch method with one entry."""

import secrets
import time
from collections.abc import Iterator, Sequence

from google.api.httpbody_pb2 import HttpBody
from google.protobuf.empty_pb2 import Empty
from grpc import ServicerContext

from crosslens import names
from crosslens.errors import NotFoundError, ResourceExhaustedError
from crosslens.fields import check_fields
from crosslens.internal.v1.intake_pb2 import PutOrder
from crosslens.internal.v1.ledger_pb2 import AcceptRequest, GetSettingsRequest
from crosslens.telemetry.work import is_wanted
from crosslens.v1 import items_pb2 as messages
from crosslens.v1.items_pb2 import BatchItemsResponse, Item
from crosslens.v1.items_pb2_grpc import ItemServiceServicer
from crosslens.v1.jobs_pb2 import Job
from crosslens.wiring.service import Context
from crosslens.wiring.storage.feature_cache import digest_of
from crosslens_gateway.item_checks import (
    check_ids,
    check_item,
    check_items,
    check_patches,
    check_same_id,
    check_vectors,
    check_writes,
)
from crosslens_gateway.pictures import read_picture, read_segment, uploaded_recording

_LONGEST_WAIT_SECONDS = 60
_PAUSE_SECONDS = 0.2


class ItemServicer(ItemServiceServicer):
    def __init__(self, context: Context, *, confined: bool) -> None:
        self._context, self._ledger, self._confined = context, context.peers.ledger, confined

    def PutItem(self, request: messages.PutItemRequest, context: ServicerContext) -> Item:
        parent, item_id = names.parse_item(request.name, "name")
        check_same_id(request.item.id, item_id, "item.id")
        check_item(request.item, "item")
        request.item.id = item_id
        return self._put(messages.BatchPutItemsRequest(parent=parent, items=[request.item], no_wait=request.no_wait))[0]

    def GetItem(self, request: messages.GetItemRequest, context: ServicerContext) -> Item:
        parent, item_id = names.parse_item(request.name, "name")
        return self._read(parent, [item_id])[0]

    def ListItems(self, request: messages.ListItemsRequest, context: ServicerContext) -> messages.ListItemsResponse:
        return self._ledger.ListItems(request)

    def PatchItem(self, request: messages.PatchItemRequest, context: ServicerContext) -> Item:
        parent, item_id = names.parse_item(request.name, "name")
        check_same_id(request.patch.id, item_id, "patch.id")
        check_fields(request.patch.fields, "patch.fields")
        check_vectors(request.patch.vectors, "patch.vectors")
        request.patch.id = item_id
        batch = messages.BatchPatchItemsRequest(parent=parent, patches=[request.patch], no_wait=request.no_wait)
        return self._patch(batch)[0]

    def DeleteItem(self, request: messages.DeleteItemRequest, context: ServicerContext) -> Empty:
        parent, item_id = names.parse_item(request.name, "name")
        return self._ledger.DeleteItems(messages.BatchDeleteItemsRequest(parent=parent, ids=[item_id]))

    def BatchPutItems(self, request: messages.BatchPutItemsRequest, context: ServicerContext) -> BatchItemsResponse:
        names.parse_collection(request.parent, "parent")
        check_items(request.items)
        return BatchItemsResponse(items=self._put(request))

    def BatchGetItems(self, request: messages.BatchGetItemsRequest, context: ServicerContext) -> BatchItemsResponse:
        check_ids(request.ids, "ids", distinct=False)
        return BatchItemsResponse(items=self._read(request.parent, request.ids))

    def BatchPatchItems(self, request: messages.BatchPatchItemsRequest, context: ServicerContext) -> BatchItemsResponse:
        check_patches(request.patches)
        return BatchItemsResponse(items=self._patch(request))

    def BatchDeleteItems(self, request: messages.BatchDeleteItemsRequest, context: ServicerContext) -> Empty:
        check_ids(request.ids, "ids", distinct=False)
        return self._ledger.DeleteItems(request)

    def WriteItems(self, request: messages.WriteItemsRequest, context: object) -> messages.WriteItemsResponse:
        request.sender = request.sender or "unnamed"
        self._ledger.CheckBacklog(messages.WriteItemsRequest(parent=request.parent, sender=request.sender))
        check_writes(request)
        return self._write(request)

    def StreamItems(
        self, requests: Iterator[messages.WriteItemsRequest], context: ServicerContext
    ) -> Iterator[messages.WriteItemsResponse]:
        sender = secrets.token_hex(8)
        for request in requests:
            request.sender = request.sender or sender
            yield self._write_when_there_is_room(request)

    def RetryItems(self, request: messages.RetryItemsRequest, context: ServicerContext) -> Job:
        return self._ledger.RetryItems(request)

    def GetPicture(self, request: messages.GetPictureRequest, context: ServicerContext) -> HttpBody:
        return read_picture(self._context, request.name, thumbnail=request.thumbnail, preview=request.preview)

    def GetRecording(self, request: messages.GetRecordingRequest, context: ServicerContext) -> HttpBody:
        return read_segment(self._context, request)

    def _put(self, request: messages.BatchPutItemsRequest) -> list[Item]:
        self._write(messages.WriteItemsRequest(parent=request.parent, items=request.items))
        return self._read(request.parent, [item.id for item in request.items], wait=not request.no_wait)

    def _write_when_there_is_room(self, request: messages.WriteItemsRequest) -> messages.WriteItemsResponse:
        while True:
            try:
                return self.WriteItems(request, None)
            except ResourceExhaustedError as error:
                if not (error.retry_seconds and is_wanted()):
                    raise
            time.sleep(_PAUSE_SECONDS)

    def _write(self, request: messages.WriteItemsRequest) -> messages.WriteItemsResponse:
        order = PutOrder(request=request, confined=self._confined)
        if request.idempotency_key:
            request.ClearField("sender")
            order.digest = digest_of(request.SerializeToString(deterministic=True))
        if not request.items:  # Intake has nothing to keep, so it need not be up.
            settings = self._ledger.GetSettings(GetSettingsRequest(collection=request.parent, create=True))
            return self._ledger.Accept(
                AcceptRequest(collection_id=settings.id, rest=order.request, digest=order.digest)
            )
        for item in order.request.items:
            for picture in item.pictures:
                if not (picture.data or picture.path or picture.url):
                    picture.data = read_picture(self._context, picture.name).data
            if item.recording.name and not (item.recording.data or item.recording.path):
                item.recording.data = uploaded_recording(self._context, item.recording.name)
        return self._context.peers.intake.PutItems(order)

    def _patch(self, request: messages.BatchPatchItemsRequest) -> list[Item]:
        self._ledger.PatchItems(request)
        return self._read(request.parent, [patch.id for patch in request.patches], wait=not request.no_wait)

    def _read(self, parent: str, ids: Sequence[str], *, wait: bool = False) -> list[Item]:
        begun, items, pending = time.monotonic(), dict[str, Item](), ids
        while True:
            found = self._ledger.ReadItems(messages.BatchGetItemsRequest(parent=parent, ids=pending)).items
            if missing := set(pending) - {item.id for item in found}:
                raise NotFoundError(f'there is no item "{min(missing)}"')
            items.update((item.id, item) for item in found)
            pending = [item.id for item in found if item.state == Item.STATE_PENDING]
            waited = time.monotonic() - begun
            if not (wait and pending and is_wanted()) or waited > _LONGEST_WAIT_SECONDS:
                return [items[item_id] for item_id in ids]
            time.sleep(0.004 + waited / 20)
