"""Opens a picture, refuses one that is too large, and loads its pixels."""

from contextlib import suppress

from PIL import ExifTags, Image, UnidentifiedImageError

from crosslens.errors import UnreadableFileError
from crosslens_image.decoding import cut_jpeg
from crosslens_image.metadata.containers import canvas, embedded, tiff
from crosslens_image.metadata.containers.headers import FORMAT_NAMES, MAX_PIXELS, claimed_format, open_header

MAX_EDGE = 500_000  # Each row costs memory of its own, however narrow it is.

_TOO_MANY_PIXELS = f"is too large: the limit is {MAX_PIXELS // 10**6} megapixels, so save a smaller copy"


def load(data: bytes, side: int) -> Image.Image:
    """Load the main picture, at the smallest size that its format offers with both edges at least `side` long."""
    check_size(canvas(data))
    try:
        picture = open_header(data)
        if picture.format == "TIFF":
            picture.seek(tiff.main_page(data))
        check_size(picture.size)
        picture.draft("RGB", (side, side))
        if picture.format in ("JPEG", "MPO"):
            return cut_jpeg.load(picture, data, side)
        picture.load()
        return picture
    except Image.DecompressionBombError:
        raise UnreadableFileError(_TOO_MANY_PIXELS) from None
    except UnidentifiedImageError:
        name = claimed_format(data)
        if name == "TIFF" and (deep := _load_deep_tiff(data)):
            return deep
        if name:
            raise UnreadableFileError(f"is damaged, or is a kind of {name} that cannot be read") from None
        raise UnreadableFileError(f"is not in a format that can be read ({FORMAT_NAMES})") from None


def _load_deep_tiff(data: bytes) -> Image.Image | None:
    from crosslens_image.decoding import deep_tiff  # It brings in NumPy and tifffile.

    check_size(embedded(data).size)
    return deep_tiff.load(data)


def check_size(size: tuple[int, int]) -> None:
    if size[0] * size[1] > MAX_PIXELS:
        raise UnreadableFileError(_TOO_MANY_PIXELS)
    if max(size) > MAX_EDGE:
        raise UnreadableFileError(f"is too large: the limit is {MAX_EDGE:,} pixels an edge, so save a smaller copy")


def orientation_of(loaded: Image.Image) -> int:
    """The EXIF orientation that is still to be applied."""
    if loaded.format not in ("TIFF", "HEIF"):  # Their decoders turn them.
        with suppress(Exception):  # Damaged EXIF raises errors of many kinds.
            return int(loaded.getexif()[ExifTags.Base.Orientation])
    return 1
