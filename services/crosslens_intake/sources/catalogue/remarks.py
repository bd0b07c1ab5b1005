"""One notice for each kind of remark, however many rows it concerns."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from crosslens_intake.sources.catalogue.rows import Remark, origin, quoted
from crosslens_intake.sources.findings import Notice


class Remarks:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._firsts: dict[str, Remark] = {}
        self._counts: Counter[str] = Counter()

    def add(self, remark: Remark) -> None:
        self._firsts.setdefault(remark.text, remark)
        self._counts[remark.text] += 1

    def notices(self) -> Iterator[Notice]:
        for text, first in self._firsts.items():
            example = f" ({quoted(first.example)})" if first.example else ""
            more = f" and {others:,} more" if (others := self._counts[text] - 1) else ""
            yield Notice(f"{origin(self._path, first.place)}{example}{more}: {text}")
