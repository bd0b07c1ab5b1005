"""Reads the bytes of an item's files."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from crosslens import limits
from crosslens.errors import UnreadableFileError
from crosslens.internal.v1.records_pb2 import StoredFile
from crosslens.locations import FRAME, blob_key, file_path, printable, under_roots
from crosslens.wiring.service import Context
from crosslens.wiring.storage.blobs import content_key


def read_original(context: Context, collection_id: str, file: StoredFile, limit: int) -> bytes:
    """A file at a URL is read from the copy that was kept of it."""
    path = file_path(file.location)
    if path is None:
        kept = content_key(collection_id, "thumbnails" if file.location == FRAME else "fetched", file.digest)
        data = context.blobs.read(blob_key(file.location) or kept)
        if data is None:
            raise UnreadableFileError("is gone")
        return data
    with _reading(path):
        real = _checked(context, file, path)
        if real.stat().st_size > limit:
            raise UnreadableFileError(f"is larger than the limit of {limit // limits.MEGABYTE:,} MB")
        return real.read_bytes()


def recording_source(context: Context, collection_id: str, file: StoredFile) -> Path | bytes:
    """A file stays where it is, since it may be of any size."""
    if (path := file_path(file.location)) is None:
        return read_original(context, collection_id, file, limits.REQUEST_BYTES)
    with _reading(path):
        return _checked(context, file, path)


def _checked(context: Context, file: StoredFile, path: Path) -> Path:
    real = under_roots(path, context.settings.roots) if file.confined else path
    if not stat.S_ISREG(real.stat().st_mode):
        raise UnreadableFileError("is not a regular file")
    return real


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise UnreadableFileError(f"not found (looked in {printable(path.parent)})") from None
    except (OSError, ValueError) as error:
        raise UnreadableFileError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None


def name_of(file: StoredFile) -> str:
    """What a message calls a file."""
    path = file_path(file.location)
    return '"upload"' if blob_key(file.location) else f'"{printable(path.name) if path else file.location}"'
