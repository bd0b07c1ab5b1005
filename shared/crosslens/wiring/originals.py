"""Reads the bytes of an item's files."""

import stat

from crosslens import limits
from crosslens.internal.v1.records_pb2 import StoredFile
from crosslens.locations import blob_key, file_path, printable, under_roots
from crosslens.wiring.blobs import content_key
from crosslens.wiring.service import Context


class UnreadableFileError(Exception):
    """The message completes a sentence that starts with the file's name."""


def read_original(context: Context, collection_id: str, file: StoredFile, limit: int) -> bytes:
    """A file at a URL is read from the copy that was kept of it."""
    path = file_path(file.location)
    if path is None:
        data = context.blobs.read(blob_key(file.location) or content_key(collection_id, "fetched", file.digest))
        if data is None:
            raise UnreadableFileError("is gone")
        return data
    try:
        real = under_roots(path, context.settings.roots) if file.confined else path
        status = real.stat()
        if status.st_size > limit:
            raise UnreadableFileError(f"is larger than the limit of {limit // limits.MEGABYTE:,} MB")
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableFileError("is not a regular file")
        return real.read_bytes()
    except FileNotFoundError:
        raise UnreadableFileError(f"not found (looked in {printable(path.parent)})") from None
    except (OSError, ValueError) as error:
        raise UnreadableFileError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None


def name_of(file: StoredFile) -> str:
    """What a message calls a file that is not an upload."""
    path = file_path(file.location)
    return f'"{printable(path.name) if path else file.location}"'
