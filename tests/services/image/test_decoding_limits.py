import io
import struct
import subprocess
import sys
import zlib

import pillow_heif
import pytest
from PIL import Image

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]) << 20,) * 2)
from crosslens.errors import UnreadableFileError
from crosslens_image.decoding import decode
from crosslens_image.metadata import describe
data = sys.stdin.buffer.read()
describe(data, [])
try:
    print(decode(data, 224).size)
except UnreadableFileError as error:
    print(error)
assert not {"grpc", "google.protobuf", "numpy", "rawpy"} & set(sys.modules)
"""


def decode_within(megabytes, data):
    run = subprocess.run([sys.executable, "-c", CAPPED, str(megabytes)], input=data, capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
    return run.stdout.decode().strip()


def saved(format, mode="RGB", size=(66, 66)):
    file, picture = io.BytesIO(), Image.new(mode, size, "white")
    pillow_heif.from_pillow(picture).save(file) if format == "HEIC" else picture.save(file, format)
    return file.getvalue()


def claiming(format, width, height):
    data = bytearray(saved(format))
    if format == "PNG":
        struct.pack_into(">II", data, 16, width, height)
        struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    elif format == "JPEG":
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, height, width)
    elif format in ("AVIF", "HEIC"):
        struct.pack_into(">II", data, data.index(b"ispe") + 8, width, height)
    else:
        layout, at = {"WEBP": ("<HH", 26), "GIF": ("<HH", 6), "BMP": ("<II", 18)}[format]
        struct.pack_into(layout, data, at, width, height)
    return bytes(data)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "GIF", "BMP", "AVIF", "HEIC"])
def test_too_many_pixels_are_refused_from_the_header(format):
    assert "the limit is 256 megapixels" in decode_within(200, claiming(format, 16_001, 16_000))


def test_an_endless_strip_is_refused():
    assert "pixels an edge" in decode_within(200, claiming("PNG", 1, 200_000_000))


def test_a_200_megapixel_jpeg_needs_little_memory():
    assert decode_within(200, saved("JPEG", "L", (16_320, 12_240))) == "(2040, 1530)"


def test_a_picture_that_must_be_converted_is_held_once():
    data = saved("PNG", "RGBA", (8000, 6000))  # 183 MB of pixels
    assert decode_within(360, data) == "(2000, 1500)"
    assert "too large for the memory" in decode_within(150, data)
