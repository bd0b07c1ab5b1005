"""Recognises a file that has moved or been renamed, by its bytes."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from crosslens.internal.v1.records_pb2 import Record
from crosslens.locations import file_path, size_in, stamp_of
from crosslens.records import media_of
from crosslens.wiring.storage.feature_cache import digest_of_file
from crosslens_intake.sources.findings import FileEntry


class Arrivals:
    """The files that a vanished one may have become. Only those of its size are ever read."""

    def __init__(self, files: Mapping[str, FileEntry]) -> None:
        self._files = files
        self._by_size: dict[str, list[str]] = defaultdict(list)
        self._by_name_and_stamp: dict[tuple[str, str], str] = {}
        self._by_digest: dict[str, list[str]] = defaultdict(list)
        self._is_online = cache(_is_online)
        for item_id, file in files.items():
            self._by_size[str(file.status.st_size)].append(item_id)
            self._by_name_and_stamp[Path(file.path).name, stamp_of(file.status)] = item_id
        self._sizes = set(self._by_size)

    def heir_of(self, record: Record) -> str | None:
        file, path = media_of(record)[0], path_of(record)
        size = size_in(file.stamp)
        if not (size in self._sizes and self._is_online(record.source) and has_vanished(path)):
            return None
        # A renamed folder of many thousands needs no second reading: name, size and time agree to the nanosecond.
        if heir := self._by_name_and_stamp.pop((path.name, file.stamp), None):
            return heir
        for item_id, digest in self._digests(self._by_size.pop(size, [])):
            self._by_digest[digest].append(item_id)
        heirs = self._by_digest[file.digest]
        return heirs.pop() if len(heirs) > 1 else next(iter(heirs), None)

    def has_twin_of(self, record: Record) -> bool:
        """Whether its whole source has vanished, and a file of its name, size and time has arrived."""
        stamp = media_of(record)[0].stamp
        return (
            size_in(stamp) in self._sizes
            and (path_of(record).name, stamp) in self._by_name_and_stamp
            and has_vanished(Path(record.source))
        )

    def _digests(self, ids: list[str]) -> Iterator[tuple[str, str]]:
        for item_id in ids:
            with suppress(OSError):
                yield item_id, digest_of_file(Path(self._files[item_id].path))


def path_of(record: Record) -> Path:
    path = file_path(media_of(record)[0].location)
    assert path is not None
    return path


def has_vanished(path: Path) -> bool:
    """A file that merely cannot be reached has not."""
    try:
        path.lstat()
    except FileNotFoundError, NotADirectoryError:
        return True
    except OSError:
        pass
    return False


def _is_online(source: str) -> bool:
    """The files of a drive that is unplugged have not moved, even if copies of them turn up elsewhere."""
    try:
        with os.scandir(source) as listing:
            return any(listing)
    except OSError:
        return False
