"""The image service's gRPC servicer."""

from grpc import ServicerContext

from crosslens.errors import InvalidArgumentError
from crosslens.internal.v1.image_pb2 import ExtractPictureRequest
from crosslens.internal.v1.image_pb2_grpc import ImageServiceServicer
from crosslens.internal.v1.records_pb2 import Tensors
from crosslens_image.decoding import UnreadablePictureError
from crosslens_image.features import Extractors, extract


class ImageServicer(ImageServiceServicer):
    def __init__(self, extractors: Extractors) -> None:
        self._extractors = extractors

    def ExtractPicture(self, request: ExtractPictureRequest, context: ServicerContext) -> Tensors:
        try:
            return Tensors(named=extract(request.data, self._extractors.of(request.settings)))
        except UnreadablePictureError as error:
            raise InvalidArgumentError("image", f"the picture {error}") from None
