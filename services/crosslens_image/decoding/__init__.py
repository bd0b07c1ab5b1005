"""From a picture file's bytes to upright sRGB."""

from PIL import Image

from crosslens.errors import UnreadableFileError
from crosslens_image.decoding.colour import to_srgb
from crosslens_image.decoding.loading import load, orientation_of
from crosslens_image.decoding.raw import load_raw
from crosslens_image.decoding.reduction import reduced
from crosslens_image.metadata.containers import is_raw

_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def decode(data: bytes, side: int) -> Image.Image:
    """Decode to RGB. A large picture is reduced, but never so far that an edge falls below `side`."""
    if not data:
        raise UnreadableFileError("is empty")
    try:
        if is_raw(data):
            picture, orientation = load_raw(data, side)
        else:
            picture = load(data, side)
            orientation = orientation_of(picture)
        profile = picture.info.get("icc_profile")
        picture = to_srgb(reduced(picture, side), profile)
        # Either gives bare pixels, whereas the object of a file needs its `info`.
        picture = picture.transpose(_TO_UPRIGHT[orientation]) if orientation in _TO_UPRIGHT else picture.copy()
        picture.info = {}  # Or a copy saved from it would be turned, and its colours converted, a second time.
        return picture
    except UnreadableFileError, ImportError:
        raise
    except MemoryError:
        raise UnreadableFileError("is too large for the memory that is free") from None
    except Exception as error:  # Decoders raise errors of many kinds on damaged files.
        raise UnreadableFileError(f"is damaged: {str(error).strip()}") from None
