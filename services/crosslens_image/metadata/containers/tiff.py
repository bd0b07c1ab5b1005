"""Reads TIFF directories, which also hold EXIF and most camera RAW.

A value is read only when asked for, and one that is damaged reads as absent. Pillow's reader stops at the first
damaged entry, and does not know the RAW variants' headers.
"""

import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

_CODES = {1: "B", 2: "B", 3: "H", 4: "I", 5: "II", 6: "b", 7: "B", 8: "h", 9: "i", 10: "ii", 11: "f", 12: "d"}
_CODES |= {13: "I", 16: "Q", 18: "Q"}
_MOST_ENTRIES, _MOST_NUMBERS, _MOST_PAGES, _MOST_BYTES = 1024, 16, 16, 4 << 20
_SUBFILE_TYPE, _SUBDIRECTORIES = 254, 330


@dataclass(frozen=True)
class Directory:
    data: bytes = b""
    order: str = "<"
    pointer: str = "I"  # "Q" in BigTIFF
    entries: dict[int, tuple[int, int, bytes]] = field(default_factory=dict)
    following: int = 0

    def raw(self, tag: int) -> bytes:
        kind, count, value = self.entries.get(tag, (0, 0, b""))
        size = count * struct.calcsize("<" + _CODES.get(kind, ""))
        if size <= len(value):
            return value[:size]
        (start,) = struct.unpack(self.order + self.pointer, value)
        return self.data[start : start + min(size, _MOST_BYTES)]

    def numbers(self, tag: int) -> list[float]:
        if not (raw := self.raw(tag)):
            return []
        layout = struct.Struct(self.order + _CODES[self.entries[tag][0]])
        values = layout.iter_unpack(raw[: min(len(raw) // layout.size, _MOST_NUMBERS) * layout.size])
        numbers = [v[0] if len(v) == 1 or v == (0, 0) else v[0] / v[1] if v[1] else math.nan for v in values]
        return numbers if all(map(math.isfinite, numbers)) else []

    def integer(self, tag: int) -> int:
        return int(next(iter(self.numbers(tag)), 0))

    def child(self, tag: int) -> Directory:
        return self.at(self.integer(tag))

    def at(self, offset: int) -> Directory:
        if not 8 <= offset < len(self.data):
            return Directory()
        width = struct.calcsize("<" + self.pointer)
        entry = struct.Struct(f"{self.order}HH{self.pointer}{width}s")
        start = offset + (8 if width == 8 else 2)
        count = min(self._unsigned(offset, start), _MOST_ENTRIES, max(len(self.data) - start, 0) // entry.size)
        end = start + count * entry.size
        entries = {tag: (kind, length, value) for tag, kind, length, value in entry.iter_unpack(self.data[start:end])}
        return Directory(self.data, self.order, self.pointer, entries, self._unsigned(end, end + width))

    def pages(self) -> Iterator[Directory]:
        page = self
        for _ in range(_MOST_PAGES):
            if not page.entries:
                return
            yield page
            page = page.at(page.following)

    def pictures(self) -> Iterator[Directory]:
        """The pages, and the pictures that hang from the first."""
        yield from self.pages()
        yield from (self.at(int(offset)) for offset in self.numbers(_SUBDIRECTORIES))

    def _unsigned(self, start: int, end: int) -> int:
        return int.from_bytes(self.data[start:end], "little" if self.order == "<" else "big")


def first_directory(data: bytes) -> Directory:
    data = data.removeprefix(b"Exif\0\0")
    if len(data) < 16 or data[:2] not in (b"II", b"MM"):
        return Directory()
    order = "<" if data[:2] == b"II" else ">"
    pointer, at = ("Q", 8) if data[2:4] in (b"+\0", b"\0+") else ("I", 4)
    return Directory(data, order, pointer).at(struct.unpack_from(order + pointer, data, at)[0])


def main_page(data: bytes) -> int:
    """The number of the first page that is not marked as a thumbnail."""
    return next((n for n, page in enumerate(first_directory(data).pages()) if not page.integer(_SUBFILE_TYPE) & 1), 0)
