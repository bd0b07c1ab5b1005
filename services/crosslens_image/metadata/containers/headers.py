"""Opens a picture with Pillow, which reads its header and none of its pixels."""

import io
import warnings
from functools import cache

from PIL import Image, UnidentifiedImageError

MAX_PIXELS = 256_000_000
FORMAT_NAMES = "JPEG, PNG, WebP, GIF, TIFF, BMP, AVIF, HEIC, JPEG 2000, PSD, PNM, camera RAW"

_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "WEBP", "TIFF", "AVIF", "JPEG2000", "PSD")
_SIGNATURES = {b"\xff\xd8\xff": "JPEG", b"\x89PNG": "PNG", b"II*\0": "TIFF", b"MM\0*": "TIFF", b"8BPS": "PSD"}
_BRANDS = {b"avi": "AVIF", b"hei": "HEIC", b"hev": "HEIC", b"mif": "HEIC", b"msf": "HEIC"}

Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2  # Pillow warns above this, and refuses above twice this.
warnings.filterwarnings("ignore", module=r"PIL\.")  # They are about size and damaged metadata, and name no file.


def open_header(data: bytes) -> Image.Image:
    formats = _heif_formats() if data[4:8] == b"ftyp" else _FORMATS
    try:
        return Image.open(io.BytesIO(data), formats=formats)
    except UnidentifiedImageError, ValueError:
        return Image.open(io.BytesIO(_without_exif(data)), formats=formats)


def claimed_format(data: bytes) -> str | None:
    """What a file that could not be opened starts as."""
    if data[4:8] == b"ftyp":
        return _BRANDS.get(data[8:11])
    return next((name for signature, name in _SIGNATURES.items() if data.startswith(signature)), None)


def _without_exif(data: bytes) -> bytes:
    """The readers of PNG, AVIF and HEIC refuse a good picture for its damaged EXIF."""
    if data.startswith(b"\x89PNG") and (at := data.find(b"eXIf") - 4) > 0:
        return data[:at] + data[at + 12 + int.from_bytes(data[at : at + 4]) :]
    return data.replace(b"Exif", b"skip", 1) if data[4:8] == b"ftyp" else data


@cache
def _heif_formats() -> tuple[str, ...]:
    import pi_heif

    pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    return "AVIF", "HEIF"
