"""Where a picture's bytes are: in one of the user's files, or in a blob that Crosslens keeps."""

import os
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit
from urllib.request import url2pathname

from crosslens.internal.v1.records_pb2 import StoredFile

_BLOB = "blob:"


def blob_location(key: str) -> str:
    return _BLOB + key


def blob_key(location: str) -> str | None:
    return location.removeprefix(_BLOB) if location.startswith(_BLOB) else None


def file_path(location: str) -> Path | None:
    if not location.startswith("file:"):
        return None
    parts = urlsplit(location)
    if os.name == "nt":
        return Path(url2pathname(f"//{parts.netloc}{parts.path}" if parts.netloc else parts.path))
    return Path(os.fsdecode(unquote_to_bytes(parts.path)))


def stamped(location: str) -> StoredFile:
    """The picture at a location, stamped so that a change to its file shows without reading it."""
    path = file_path(location)
    try:
        status = path.stat() if path else None
    except (OSError, ValueError):
        status = None
    return StoredFile(location=location, stamp=f"{status.st_size}:{status.st_mtime_ns}" if status else "")


def printable(path: Path | str) -> str:
    """A path as text that messages can carry, even where the file's name is not UTF-8."""
    return os.fsencode(path).decode(errors="replace")
