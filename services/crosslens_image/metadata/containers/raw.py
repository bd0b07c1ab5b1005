"""Recognises camera RAW, and finds its metadata."""

import re
import struct

from PIL.ExifTags import Base

from crosslens_image.metadata.containers.blocks import Blocks
from crosslens_image.metadata.containers.tiff import Directory, first_directory

# In order: RAF, CR3, CR2 and IIQ, CRW, ORF, RW2, MRW.
_SIGNATURE = re.compile(
    rb"FUJIFILM|....ftypcrx |(II\*\0|MM\0\*)....(CR\x02|IIII)|II....HEAPCCDR|IIR[OS]|MMOR|IIU\0|\0MRM", re.DOTALL
)
_SENSOR_LAYOUTS = {32803, 34892}  # colour filter array, linear raw
_MAKERS_COMPRESSIONS = {32767, 32769, 32770, 32772, 34713, 65000, 65535}
_LEAF_DATA = 34310


def is_raw(data: bytes) -> bool:
    """Many are valid TIFFs whose first page is a thumbnail, so each picture in a TIFF is looked at."""
    return bool(_SIGNATURE.match(data)) or any(
        Base.DNGVersion in picture.entries
        or _LEAF_DATA in picture.entries
        or picture.integer(Base.PhotometricInterpretation) in _SENSOR_LAYOUTS
        or picture.integer(Base.Compression) in _MAKERS_COMPRESSIONS
        for picture in first_directory(data).pictures()
    )


def sensor_size(blocks: Blocks) -> tuple[int, int]:
    """The size of the photo in a RAW file that is built like a TIFF."""
    main, photo = blocks.main, blocks.photo
    if main.data.startswith(b"IIU"):
        top, left, bottom, right = map(main.integer, (4, 5, 6, 7))
        return right - left, bottom - top
    stated = (photo.integer(Base.ExifImageWidth), photo.integer(Base.ExifImageHeight))
    return max(stated, *map(_cropped_size, main.pictures()), (0, 0))


def _cropped_size(picture: Directory) -> tuple[int, int]:
    if len(crop := picture.numbers(Base.DefaultCropSize)) == 2:
        return int(crop[0]), int(crop[1])
    return picture.integer(Base.ImageWidth), picture.integer(Base.ImageLength)


def raf_size(data: bytes) -> tuple[int, int]:
    start, length = struct.unpack_from(">II", data, 92)
    records = data[start : start + length]
    height, width = struct.unpack_from(">HH", records, records.index(b"\x01\x11\0\x04") + 4)
    return width, 2 * height if width > 2 * height else height  # Super CCD sensors store two rows in one.
