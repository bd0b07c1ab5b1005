"""Brings a picture down to a working size and to 8 bits a sample."""

import math
from collections.abc import Callable, Iterator

from PIL import Image

_LONGER_EDGE = 2048
_STRIP_PIXELS = 1 << 20


def reduced(picture: Image.Image, side: int) -> Image.Image:
    """The result's mode is L, LA, RGB, RGBA, CMYK or LAB."""
    factor = max(1, min(math.ceil(max(picture.size) / _LONGER_EDGE), min(picture.size) // side))
    if picture.mode in ("L", "RGB", "CMYK", "LAB") and not picture.has_transparency_data:
        return picture.reduce(factor) if factor > 1 else picture
    # Other modes must be converted to be averaged. A strip at a time, that needs no second copy of the whole.
    convert = _converter(picture)
    size = (math.ceil(picture.width / factor), math.ceil(picture.height / factor))
    result = Image.new(convert(picture.crop((0, 0, 1, 1))).mode, size)
    for top, strip in _strips(picture, factor):
        result.paste(convert(strip).reduce(factor), (0, top // factor))
    return result


def _strips(picture: Image.Image, multiple: int = 1) -> Iterator[tuple[int, Image.Image]]:
    rows = multiple * math.ceil(_STRIP_PIXELS / picture.width / multiple)
    for top in range(0, picture.height, rows):
        yield top, picture.crop((0, top, picture.width, min(top + rows, picture.height)))


def _converter(picture: Image.Image) -> Callable[[Image.Image], Image.Image]:
    if picture.mode.startswith(("I", "F")):
        from crosslens_image.decoding.depth import eight_bit_converter  # Only these modes need NumPy.

        return eight_bit_converter(strip for _, strip in _strips(picture))
    mode = "L" if picture.mode in ("1", "L", "LA") else "RGB"
    return lambda strip: strip.convert(f"{mode}A" if picture.has_transparency_data else mode)
