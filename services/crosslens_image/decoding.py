"""From a picture file's bytes to upright RGB."""

import io

from PIL import Image, ImageOps, UnidentifiedImageError

_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "AVIF")


class UnreadablePictureError(Exception):
    """The message completes a sentence that starts with the picture's name."""


def decode(data: bytes, side: int) -> Image.Image:
    """Decode at the smallest size that the format offers with both edges at least `side` long."""
    if not data:
        raise UnreadablePictureError("is empty")
    try:
        picture: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
        picture.draft("RGB", (side, side))
        ImageOps.exif_transpose(picture, in_place=True)
        return _to_rgb(picture)
    except UnidentifiedImageError:
        raise UnreadablePictureError(f"is not in a format that can be read ({', '.join(_FORMATS)})") from None
    except Image.DecompressionBombError as error:
        raise UnreadablePictureError(f"is too large: {error}") from None
    except Exception as error:  # Pillow's decoders raise errors of many kinds on damaged files.
        raise UnreadablePictureError(f"is damaged: {error}") from None


def _to_rgb(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I;16"):
        picture = picture.convert("I").point(lambda value: value / 257)
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture if picture.mode == "RGB" else picture.convert("RGB")
