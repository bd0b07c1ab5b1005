"""The segments of a JPEG file (ITU T.81, annex B)."""

import re
from collections.abc import Iterator

FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
PROGRESSIVE_FRAME, END, SCAN, APP1, APP13 = 0xC2, 0xD9, 0xDA, 0xE1, 0xED

_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
_MOST_SEGMENTS = 10_000


def segments(data: bytes, at: int = 0) -> Iterator[tuple[int, bytes]]:
    """Each marker and its body, up to the end of the first picture."""
    for _ in range(_MOST_SEGMENTS):
        found = _MARKER.search(data, at)
        if not found or found[0][1] == END:
            return
        start = found.end()
        at = start + int.from_bytes(data[start : start + 2])
        yield found[0][1], data[start + 2 : at]
