"""Blobs as files in a folder."""

import errno
import os
import shutil
import time
import uuid
from contextlib import suppress
from pathlib import Path

RETRIES = 8


class Folder:
    def __init__(self, root: str) -> None:
        self._root = Path(root)

    def read(self, key: str) -> bytes | None:
        with suppress(FileNotFoundError, IsADirectoryError):
            return (self._root / key).read_bytes()
        return None

    def exists(self, key: str) -> bool:
        """A power cut may leave a file that was not synced empty."""
        path = self._root / key
        with suppress(FileNotFoundError):
            return path.is_file() and path.stat().st_size > 0
        return False

    def keys_under(self, prefix: str) -> list[str]:
        found = (
            (Path(parent).relative_to(self._root).as_posix(), names)
            for parent, _, names in os.walk(self._root / prefix)
        )
        return sorted(f"{parent}/{name}" for parent, names in found for name in names)

    def folders_under(self, prefix: str) -> list[str]:
        return sorted(f"{prefix}/{path.name}" for path in (self._root / prefix).glob("*/"))

    def age(self, key: str) -> float:
        return time.time() - (self._root / key).stat().st_mtime

    def write(self, key: str, data: bytes, *, durable: bool = False) -> None:
        for _ in range(RETRIES):
            with suppress(FileNotFoundError, FileExistsError):  # `delete_under` took a folder away meanwhile.
                return _write(self._root / key, data, durable)
        return _write(self._root / key, data, durable)

    def delete(self, key: str) -> None:
        (self._root / key).unlink(missing_ok=True)

    def delete_under(self, prefix: str) -> None:
        shutil.rmtree(self._root / prefix, onexc=_raise_unless_overtaken)


def _write(path: Path, data: bytes, durable: bool) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}")
    try:
        with draft.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise


def _raise_unless_overtaken(_call: object, _path: str, error: BaseException) -> None:
    """Another deletion may have been quicker, or a write may have filled a folder again."""
    if not (isinstance(error, OSError) and error.errno in (errno.ENOENT, errno.ENOTEMPTY)):
        raise error
