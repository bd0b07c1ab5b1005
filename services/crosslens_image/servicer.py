"""The image service's gRPC servicer."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from google.api.httpbody_pb2 import HttpBody
from google.protobuf.wrappers_pb2 import BytesValue
from grpc import ServicerContext

from crosslens import limits
from crosslens.errors import InvalidArgumentError, NotFoundError, UnreadableFileError
from crosslens.inference.preprocessing import Pixels, Preprocessing
from crosslens.internal.v1.image_pb2 import ExtractPictureRequest, RenderSegmentRequest, SplitClipResponse
from crosslens.internal.v1.image_pb2_grpc import ImageServiceServicer
from crosslens.internal.v1.ledger_pb2 import ReadRecordsRequest
from crosslens.internal.v1.records_pb2 import DescribeItemsRequest, DescribeItemsResponse, Record, StoredFile, Tensors
from crosslens.palettes import parse_palette
from crosslens.pieces import picture_in
from crosslens.records import pictures_of
from crosslens.signals.stored import item_extractions, query_extractions
from crosslens.wiring.children import Children
from crosslens.wiring.service import Context
from crosslens.wiring.storage.blobs import content_key
from crosslens.wiring.storage.originals import read_original, recording_source
from crosslens_image.decoders.orders import Order
from crosslens_image.decoders.video_orders import clip_frames, segment_from
from crosslens_image.features import describers, preprocessings
from crosslens_image.pictures import Examiner
from crosslens_image.swatches import paint


class ImageServicer(ImageServiceServicer):
    def __init__(self, context: Context, decoders: Children) -> None:
        self._context, self._decoders = context, decoders
        self._pool = ThreadPoolExecutor(3, thread_name_prefix="describing")

    def ExtractPicture(self, request: ExtractPictureRequest, context: ServicerContext) -> Tensors:
        wanted = describers(query_extractions(request.settings, "picture"), request.settings.model)
        pixels = self._pixels(request, preprocessings(wanted))
        return Tensors(named={name: describer(pixels) for name, describer in wanted.items()})

    def DescribePictures(self, request: DescribeItemsRequest, context: ServicerContext) -> DescribeItemsResponse:
        settings = request.settings
        wanted = describers(item_extractions(settings, "picture"), settings.model)
        examiner = Examiner(self._context, self._decoders, settings.id, wanted)
        found = self._context.peers.ledger.ReadRecords(ReadRecordsRequest(collection_id=settings.id, ids=request.ids))
        records = {record.id: record for record in found.records}

        def describe(item: str, piece: int) -> Tensors:
            picture = _picture(records.get(item, Record()), picture_in(piece) or 0)
            return Tensors(named=examiner.describe(picture) if picture else {})

        return DescribeItemsResponse(features=self._pool.map(describe, request.ids, request.pieces), ids=request.ids)

    def RenderPreview(self, request: BytesValue, context: ServicerContext) -> BytesValue:
        try:
            return BytesValue(value=self._decoders.call(Order(request.value, thumbnail=True, preview=True)).thumbnail)
        except UnreadableFileError as error:
            raise NotFoundError(f"the picture {error}") from None

    def SplitClip(self, request: BytesValue, context: ServicerContext) -> SplitClipResponse:
        try:
            return SplitClipResponse(frames=self._decoders.call(partial(clip_frames, request.value)))
        except UnreadableFileError as error:
            raise InvalidArgumentError("clip", f"the recording {error}") from None

    def RenderSegment(self, request: RenderSegmentRequest, context: ServicerContext) -> HttpBody:
        try:
            source = recording_source(self._context, request.collection_id, request.recording)
            data, content_type = self._decoders.call(partial(segment_from, source, request.start_seconds))
        except UnreadableFileError:  # Its message may name a folder, which a key need not be allowed to see.
            raise NotFoundError("the recording cannot be read now; its frames can") from None
        return HttpBody(content_type=content_type, data=data)

    def _pixels(self, request: ExtractPictureRequest, sizes: frozenset[Preprocessing]) -> dict[Preprocessing, Pixels]:
        if request.colour:
            colours, shares = parse_palette(request.colour, "colour")
            return {size: paint(colours, shares, size.side) for size in sizes}
        box = (request.box.x, request.box.y, request.box.width, request.box.height) if request.HasField("box") else None
        try:
            return self._decoders.call(Order(request.data or self._stored(request), sizes, box=box)).pixels
        except UnreadableFileError as error:
            raise InvalidArgumentError("image", f"the picture {error}") from None

    def _stored(self, request: ExtractPictureRequest) -> bytes:
        """While its source is offline, its thumbnail has to do."""
        collection_id, number = request.settings.id, request.box.picture
        found = self._context.peers.ledger.ReadRecords(
            ReadRecordsRequest(collection_id=collection_id, ids=[request.item])
        )
        if not (found.records and (picture := _picture(found.records[0], number))):
            raise NotFoundError(f'there is no picture {number} of an item "{request.item}"')
        try:
            return read_original(self._context, collection_id, picture, limits.PICTURE_BYTES)
        except UnreadableFileError:
            return self._context.blobs.read(content_key(collection_id, "thumbnails", picture.digest)) or b""


def _picture(record: Record, number: int) -> StoredFile | None:
    """That one, or the next that has been read."""
    return next((each for each in pictures_of(record)[number:] if each.digest), None)
