"""Bytes by key, in a folder or anywhere else that fsspec reaches."""

import os
import uuid
from contextlib import suppress
from pathlib import Path

from fsspec import url_to_fs
from fsspec.implementations.local import LocalFileSystem


class Blobs:
    def __init__(self, url: str) -> None:
        self._files, self._root = url_to_fs(url)

    def read(self, key: str) -> bytes | None:
        try:
            data: bytes = self._files.cat_file(f"{self._root}/{key}")
        except FileNotFoundError:
            return None
        return data

    def write(self, key: str, data: bytes, *, durable: bool = False) -> None:
        """Readers see the whole blob or none. A durable blob also outlasts a power cut."""
        if not isinstance(self._files, LocalFileSystem):
            self._files.pipe_file(f"{self._root}/{key}", data)
            return
        path = Path(self._root, key)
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

    def delete(self, key: str) -> None:
        with suppress(FileNotFoundError):
            self._files.rm_file(f"{self._root}/{key}")

    def delete_under(self, prefix: str) -> None:
        with suppress(FileNotFoundError):
            self._files.rm(f"{self._root}/{prefix}", recursive=True)


def collection_prefix(collection_id: str) -> str:
    """Where the blobs are that go when their collection does."""
    return f"collections/{collection_id}"
