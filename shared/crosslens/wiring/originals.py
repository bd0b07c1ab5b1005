"""Reads a picture's bytes from its location."""

from crosslens import limits
from crosslens.locations import blob_key, file_path
from crosslens.wiring.blobs import Blobs


def read_original(location: str, blobs: Blobs) -> bytes:
    """Raises OSError, with a reason that users can read."""
    if key := blob_key(location):
        data = blobs.read(key)
        if data is None:
            raise FileNotFoundError(key)
        return data
    path = file_path(location)
    if path is None:
        raise OSError("only files can be read; download it and give its path")
    if path.stat().st_size > limits.PICTURE_BYTES:
        raise OSError(f"it is larger than {limits.PICTURE_BYTES // limits.MEGABYTE} MB")
    if not path.is_file():
        raise OSError("it is not a regular file")
    return path.read_bytes()
