"""Tells a JPEG that lacks only its end marker from one that lacks part of its picture.

libjpeg paints what is missing grey, and Pillow drops its warning. So a suspect file is decoded with two different
endings: the pixels differ from the point where its own data ran out.
"""

import io

from PIL import Image, ImageChops

from crosslens.errors import UnreadableFileError
from crosslens_image.metadata.containers import jpeg

_END = b"\xff\xd9"
_NOISE = b"".join(bytes(n * 97 % 255 for n in range(255)) + bytes([0xFF, restart]) for restart in range(0xD0, 0xD8))
_FILLER = (128, (128, 128, 128))
_BEARABLE_LOSS = 0.02


def load(picture: Image.Image, data: bytes, side: int) -> Image.Image:
    try:
        picture.load()
    except OSError:
        _check_whole(data)
        return _decode(data + _END, (side, side))
    # Recovery tools and broken downloads leave a cut file with an end marker, or padded with zeros.
    if data.endswith(bytes(16)) or picture.getpixel((-1, -1)) in _FILLER:
        _check_whole(data.rstrip(b"\0").removesuffix(_END))
    return picture


def _check_whole(data: bytes) -> None:
    if _lacks_scans(data) or _share_lost(data) > _BEARABLE_LOSS:
        raise UnreadableFileError("is damaged: the file ends before its picture does")


def _lacks_scans(data: bytes) -> bool:
    """Whether a progressive file stops before each component's 64 coefficients have their last bit."""
    due = 0
    for marker, body in jpeg.segments(data):
        if marker == jpeg.PROGRESSIVE_FRAME:
            due = 64 * body[5]
        elif marker == jpeg.SCAN and len(body) >= 6 and body[-1] & 0xF == 0:
            due -= body[0] * (body[-2] - body[-3] + 1)
    return due > 0


def _share_lost(data: bytes) -> float:
    width, height = Image.open(io.BytesIO(data), formats=["JPEG"]).size
    half = (max(width // 2, 1), max(height // 2, 1))  # A smaller size would leave the later scans unused.
    difference = ImageChops.difference(_decode(data + _END, half), _decode(data + _NOISE + _END, half))
    if not (box := difference.getbbox()):
        return 0
    left, top, _, bottom = box
    in_last_blocks = bottom == difference.height
    return (1 - top / difference.height) * (1 - left / difference.width if in_last_blocks else 1)


def _decode(data: bytes, size: tuple[int, int]) -> Image.Image:
    picture = Image.open(io.BytesIO(data), formats=["JPEG"])
    picture.draft("RGB", size)
    picture.load()
    return picture
