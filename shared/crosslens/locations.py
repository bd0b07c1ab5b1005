"""Where a file's bytes are: in one of the user's files, at a URL, or in a blob that Crosslens keeps."""

import os
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from crosslens.internal.v1.records_pb2 import StoredFile

_BLOB = "blob:"
FRAME = "frame:"
"""Where a video's frame is: in its thumbnail."""
OFFLINE = "offline"
"""The stamp of a file whose whole folder is missing. What is known of the file is kept."""


def blob_location(key: str) -> str:
    return _BLOB + key


def blob_key(location: str) -> str | None:
    return location.removeprefix(_BLOB) if location.startswith(_BLOB) else None


def file_path(location: str) -> Path | None:
    if not location.startswith("file:"):
        return None
    parts = urlsplit(location)
    if os.name == "nt":
        from urllib.request import url2pathname  # It brings an HTTP client, which slows each command's start.

        return Path(url2pathname(f"//{parts.netloc}{parts.path}" if parts.netloc else parts.path))
    return Path(os.fsdecode(unquote_to_bytes(parts.path)))


def is_url(location: str) -> bool:
    return location[:8].lower().startswith(("http://", "https://"))


def stamp_of(status: os.stat_result) -> str:
    """Shows a change to a file without reading it."""
    return f"{status.st_size}:{status.st_mtime_ns}"


def size_in(stamp: str) -> str:
    return stamp.partition(":")[0]


def stamped(location: str, *, confined: bool) -> StoredFile:
    path = file_path(location)
    try:
        stamp = stamp_of(path.stat()) if path else ""
    except OSError, ValueError:
        stamp = "" if path and path.parent.is_dir() else OFFLINE
    return StoredFile(location=location, stamp=stamp, confined=confined)


def under_roots(path: Path, roots: Iterable[Path]) -> Path:
    """The path with its links resolved, if a caller of the API may read it. Raises PermissionError."""
    resolved = Path(os.path.realpath(path))
    if not any(resolved.is_relative_to(root) for root in roots):
        raise PermissionError("it is outside the folders that the API may read; the owner adds one with serve --root")
    return resolved


def printable(path: Path | str) -> str:
    """A path as text that messages can carry, even where the file's name is not UTF-8."""
    return os.fsencode(path).decode(errors="replace")
