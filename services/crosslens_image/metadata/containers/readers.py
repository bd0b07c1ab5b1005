"""Where each file format keeps its metadata. A reader that meets damage leaves what it had found in `blocks`."""

import struct
import zlib
from contextlib import suppress

from PIL.ExifTags import Base

from crosslens_image.metadata.containers import jpeg, raw, tiff
from crosslens_image.metadata.containers.blocks import MOST_BYTES, Blocks
from crosslens_image.metadata.containers.headers import open_header

_XMP_SEGMENT = b"http://ns.adobe.com/xap/1.0/\0"
_XMP_BOX = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_EXIF_BOX = b"JpgTiffExif->JP2"
_MOST_CHUNKS = 200_000


def read_jpeg(data: bytes, blocks: Blocks, at: int = 0) -> None:
    resources = []
    for marker, body in jpeg.segments(data, at):
        if marker == jpeg.SCAN:
            break
        if marker in jpeg.FRAMES:
            blocks.size = int.from_bytes(body[3:5]), int.from_bytes(body[1:3])
        elif marker == jpeg.APP1 and body.startswith(b"Exif\0"):
            blocks.add_exif(body[6:])
        elif marker == jpeg.APP1 and body.startswith(_XMP_SEGMENT):
            blocks.xmp = blocks.xmp or body.removeprefix(_XMP_SEGMENT)
        elif marker == jpeg.APP13:
            resources.append(body.removeprefix(b"Photoshop 3.0\0"))
    blocks.add_photoshop_resources(b"".join(resources))


def read_png(data: bytes, blocks: Blocks) -> None:
    """Pillow would decode the pixels to reach the chunks after them."""
    blocks.size, at = struct.unpack_from(">II", data, 16), 8
    texts: dict[bytes, tuple[bytes, bytes]] = {}
    for _ in range(_MOST_CHUNKS):
        if at + 8 > len(data):
            break
        length, kind = struct.unpack_from(">I4s", data, at)
        if kind == b"eXIf":
            blocks.add_exif(data[at + 8 : at + 8 + length])
        elif kind in (b"tEXt", b"zTXt", b"iTXt"):
            name, _nul, body = data[at + 8 : at + 8 + min(length, MOST_BYTES)].partition(b"\0")
            texts[name] = kind, body
        at += length + 12

    def text(name: bytes) -> bytes:
        kind, body = texts.get(name, (b"tEXt", b""))
        packed = kind == b"zTXt" or (kind == b"iTXt" and body.startswith(b"\1"))
        body = body[2:].split(b"\0", 2)[-1] if kind == b"iTXt" else body[packed:]
        with suppress(zlib.error):
            return zlib.decompressobj().decompress(body, MOST_BYTES) if packed else body
        return b""

    def profile(name: bytes) -> bytes:
        """ImageMagick and GIMP write a name, a length, and then hexadecimal."""
        return bytes.fromhex(text(b"Raw profile type " + name).split(b"\n", 3)[-1].decode())

    blocks.xmp = text(b"XML:com.adobe.xmp") or profile(b"xmp")
    blocks.add_exif(profile(b"exif") or profile(b"APP1"))
    blocks.iptc = profile(b"iptc")
    blocks.add_photoshop_resources(blocks.iptc)


def read_webp(data: bytes, blocks: Blocks) -> None:
    """Pillow would set aside memory for the pixels."""
    blocks.size, at = webp_size(data), 12
    for _ in range(_MOST_CHUNKS):
        if at + 8 > len(data):
            break
        kind, length = struct.unpack_from("<4sI", data, at)
        if kind == b"EXIF":
            blocks.add_exif(data[at + 8 : at + 8 + length])
        elif kind == b"XMP ":
            blocks.xmp = data[at + 8 : at + 8 + length]
        at += 8 + length + length % 2


def webp_size(data: bytes) -> tuple[int, int]:
    def number(start: int, end: int) -> int:
        return int.from_bytes(data[start:end], "little")

    if data[12:16] == b"VP8X":
        return number(24, 27) + 1, number(27, 30) + 1
    if data[12:16] == b"VP8L":
        return (number(21, 25) & 0x3FFF) + 1, (number(21, 25) >> 14 & 0x3FFF) + 1
    return number(26, 28) & 0x3FFF, number(28, 30) & 0x3FFF


def read_tiff(data: bytes, blocks: Blocks) -> None:
    blocks.add_exif(data)
    blocks.xmp, blocks.iptc = blocks.main.raw(Base.XMLPacket), blocks.main.raw(Base.IPTCNAA)
    blocks.add_photoshop_resources(blocks.main.raw(Base.ImageResources))
    if raw.is_raw(data):
        blocks.size = raw.sensor_size(blocks)
    else:
        page = list(blocks.main.pages())[tiff.main_page(data)]
        blocks.size = page.integer(Base.ImageWidth), page.integer(Base.ImageLength)
        blocks.orientation = page.integer(Base.Orientation)


def read_raf(data: bytes, blocks: Blocks) -> None:
    read_jpeg(data, blocks, int.from_bytes(data[84:88]))
    blocks.size = (0, 0)  # That was the preview's.
    blocks.size = raw.raf_size(data)


def read_mrw(data: bytes, blocks: Blocks) -> None:
    height, width = struct.unpack_from(">HH", data, data.index(b"\0PRD") + 20)
    blocks.size = width, height
    blocks.add_exif(data[data.index(b"\0TTW") + 8 : 8 + int.from_bytes(data[4:8])])


def read_cr3(data: bytes, blocks: Blocks) -> None:
    blocks.add_exif(_box(data, b"CMT1"))
    blocks.photo, blocks.gps = (tiff.first_directory(_box(data, name)) for name in (b"CMT2", b"CMT4"))
    blocks.size, blocks.xmp = raw.sensor_size(blocks), _box(data, b"uuid" + _XMP_BOX)


def read_other(data: bytes, blocks: Blocks) -> None:
    picture = open_header(data)
    blocks.size, blocks.xmp = picture.size, picture.info.get("xmp") or b""
    blocks.add_exif(picture.info.get("exif") or b"")
    if picture.format == "HEIF":
        blocks.orientation = 1  # Its size is upright already.
    elif picture.format == "PSD":
        resources = {number: body for number, _, body in getattr(picture, "resources", ())}
        blocks.iptc, blocks.xmp = resources.get(1028, b""), resources.get(1060, b"")
        blocks.add_exif(resources.get(1058, b""))
        blocks.orientation = 1  # Photoshop stores its pixels upright.
    elif picture.format == "JPEG2000":
        blocks.add_exif(_box(data, b"uuid" + _EXIF_BOX))
        blocks.xmp, blocks.orientation = _box(data, b"uuid" + _XMP_BOX), 1
    elif picture.format == "GIF" and (at := data.find(b"\x0bXMP DataXMP")) > 0:
        blocks.xmp = data[at + 12 : data.index(b"\x01\xff\xfe", at)]


def _box(data: bytes, name: bytes) -> bytes:
    """The body of the ISO base media box of this name, at any depth."""
    at = data.find(name, 4)
    return data[at + len(name) : at - 4 + min(int.from_bytes(data[at - 4 : at]), MOST_BYTES)] if at > 0 else b""
