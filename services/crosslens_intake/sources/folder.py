"""A folder of pictures, with everything below it."""

import os
from collections.abc import Iterator
from pathlib import Path

import xxhash

from crosslens.locations import printable
from crosslens_intake.sources.findings import Entry, Finding, Skipped, Unreadable

PICTURE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".webp", ".gif", ".tif", ".tiff", ".bmp", ".avif"})


def picture_entry(path: Path) -> Entry:
    """A file's id follows from where it is, so files of the same name in two folders do not collide."""
    shown = printable(path)
    return Entry(xxhash.xxh3_64_hexdigest(os.fsencode(path)), {"path": shown}, (path.as_uri(),), shown)


def read_folder(folder: Path) -> Iterator[Finding]:
    try:
        children = sorted(os.scandir(folder), key=lambda child: child.name)
    except OSError as error:
        yield Unreadable(printable(folder), f"the folder cannot be read: {error.strerror}")
        return
    for child in children:
        path = Path(child.path)
        if child.name.startswith("."):
            yield Skipped(printable(path))
        elif child.is_dir(follow_symlinks=False):
            yield from read_folder(path)
        elif path.suffix.lower() in PICTURE_SUFFIXES:
            yield picture_entry(path)
        else:
            yield Skipped(printable(path))
