"""What a decoder process does with a picture."""

import io
from functools import cache, partial

from PIL import Image

from crosslens.inference.preprocessing import to_pixels
from crosslens_image.decoders.orders import Decoded, Order
from crosslens_image.decoding import decode
from crosslens_image.metadata import describe

THUMBNAIL_SIDE = 512
_LEAST_SIDE, _PREVIEW_SIDE = 224, 2048


def fulfil(order: Order) -> Decoded:
    fields = None if order.sidecars is None else describe(order.data, order.sidecars)
    if not (order.preprocessings or order.thumbnail):
        return Decoded(fields=fields)
    picture_for = cache(partial(_picture, order))
    # Features are cached, so none may depend on what else was wanted. Each size is reduced in its own way.
    sides = {preprocessing: max(preprocessing.least_edge, _LEAST_SIDE) for preprocessing in order.preprocessings}
    pixels = {preprocessing: to_pixels(picture_for(side), preprocessing) for preprocessing, side in sides.items()}
    if not order.thumbnail:
        return Decoded(pixels, fields=fields)
    largest = picture_for(_PREVIEW_SIDE // 2 if order.preview else max(sides.values(), default=_LEAST_SIDE))
    return Decoded(pixels, _thumbnail(largest, _PREVIEW_SIDE if order.preview else THUMBNAIL_SIDE), fields)


def _picture(order: Order, side: int) -> Image.Image:
    if not order.box:
        return decode(order.data, side)
    return _cropped(decode(order.data, min(_PREVIEW_SIDE, round(side / min(order.box[2:])))), *order.box)


def _cropped(picture: Image.Image, x: float, y: float, width: float, height: float) -> Image.Image:
    left, top = int(x * picture.width), int(y * picture.height)
    right, bottom = round((x + width) * picture.width), round((y + height) * picture.height)
    return picture.crop((left, top, max(right, left + 1), max(bottom, top + 1)))


def _thumbnail(picture: Image.Image, side: int) -> bytes:
    """It carries none of the original's metadata."""
    picture.thumbnail((side, side), Image.Resampling.BILINEAR)
    picture.info.clear()
    picture.save(file := io.BytesIO(), "JPEG", quality=80)
    return file.getvalue()
