"""Finds a picture file's size and its blocks of EXIF, IPTC and XMP, without decoding its pixels."""

import re
from contextlib import suppress

from crosslens_image.metadata.containers import readers
from crosslens_image.metadata.containers.blocks import Blocks
from crosslens_image.metadata.containers.raw import is_raw

__all__ = ["Blocks", "canvas", "embedded", "is_raw"]

_READERS = (
    (0, b"\xff\xd8", readers.read_jpeg),
    (0, b"\x89PNG", readers.read_png),
    (8, b"WEBP", readers.read_webp),
    (0, b"II", readers.read_tiff),
    (0, b"MM", readers.read_tiff),
    (0, b"FUJIFILM", readers.read_raf),
    (0, b"\0MRM", readers.read_mrw),
    (4, b"ftypcrx ", readers.read_cr3),
)
_SPATIAL_EXTENT = re.compile(rb"\0\0\0\x14ispe\0{4}(....)(....)", re.DOTALL)


def embedded(data: bytes) -> Blocks:
    read = next((read for at, signature, read in _READERS if data.startswith(signature, at)), readers.read_other)
    blocks = Blocks()
    with suppress(Exception):  # Damaged files raise errors of many kinds.
        read(data, blocks)
    return blocks


def canvas(data: bytes) -> tuple[int, int]:
    """The size of a WebP, AVIF or HEIC, whose libraries take memory or fail before they tell it. Otherwise zeros."""
    if data.startswith(b"WEBP", 8):
        return readers.webp_size(data)
    extents = _SPATIAL_EXTENT.findall(data, 0, 1 << 16) if data.startswith(b"ftyp", 4) else []
    return max(((int.from_bytes(width), int.from_bytes(height)) for width, height in extents), default=(0, 0))
