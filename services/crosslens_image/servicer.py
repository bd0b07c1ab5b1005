"""The image service's gRPC servicer."""

from google.protobuf.wrappers_pb2 import BytesValue
from grpc import ServicerContext

from crosslens.errors import InvalidArgumentError, NotFoundError
from crosslens.internal.v1.image_pb2 import ExtractPictureRequest
from crosslens.internal.v1.image_pb2_grpc import ImageServiceServicer
from crosslens.internal.v1.records_pb2 import Tensors
from crosslens.wiring.originals import UnreadableFileError
from crosslens_image.decoders.orders import Order
from crosslens_image.decoders.pool import Decoders
from crosslens_image.features import Extractors, extract, preprocessings


class ImageServicer(ImageServiceServicer):
    def __init__(self, extractors: Extractors, decoders: Decoders) -> None:
        self._extractors, self._decoders = extractors, decoders

    def ExtractPicture(self, request: ExtractPictureRequest, context: ServicerContext) -> Tensors:
        wanted = self._extractors.of(request.settings)
        try:
            return Tensors(named=extract(self._decoders.decode(Order(request.data, preprocessings(wanted))), wanted))
        except UnreadableFileError as error:
            raise InvalidArgumentError("image", f"the picture {error}") from None

    def RenderPreview(self, request: BytesValue, context: ServicerContext) -> BytesValue:
        try:
            return BytesValue(value=self._decoders.decode(Order(request.value, thumbnail=True, preview=True)).thumbnail)
        except UnreadableFileError as error:
            raise NotFoundError(f"the picture {error}") from None
