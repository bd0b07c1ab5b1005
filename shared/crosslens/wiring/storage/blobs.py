"""Bytes by key, in a folder or anywhere else that fsspec reaches."""

import logging
import os
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

from fsspec import url_to_fs
from fsspec.implementations.local import LocalFileSystem

from crosslens.errors import UnavailableError

logger = logging.getLogger(__name__)

ContentKind: TypeAlias = Literal["thumbnails", "passages", "fetched"]
CONTENT_KINDS: tuple[ContentKind, ...] = get_args(ContentKind)
_S3 = {
    "use_listings_cache": False,  # Other processes write there too.
    "config_kwargs": {"connect_timeout": 3, "read_timeout": 10, "retries": {"total_max_attempts": 1}},
}


class Blobs:
    def __init__(self, url: str) -> None:
        self._files, self._root = url_to_fs(url, **(_S3 if url.startswith("s3:") else {}))
        self._local = isinstance(self._files, LocalFileSystem)
        self._files.retries = 2  # s3fs's own five would hold a caller for a minute.

    def prepare(self) -> None:
        """Make the bucket, unless it is there."""
        if not (self._local or self._do("exists", bucket := self._root.partition("/")[0])):
            self._do("makedirs", bucket, exist_ok=True)

    def read(self, key: str) -> bytes | None:
        try:
            data: bytes = self._do("cat_file", f"{self._root}/{key}")
        except FileNotFoundError:
            return None
        return data

    def exists(self, key: str) -> bool:
        """S3 is asked for one byte, since its own test would list a folder as well."""
        try:
            return bool(self._do("cat_file", f"{self._root}/{key}", start=0, end=1))
        except FileNotFoundError:
            return False

    def keys_under(self, prefix: str) -> list[str]:
        return [path.removeprefix(f"{self._root}/") for path in self._do("find", f"{self._root}/{prefix}")]

    def folders_under(self, prefix: str) -> list[str]:
        try:
            found = self._do("ls", f"{self._root}/{prefix}", detail=False)
        except FileNotFoundError:
            return []
        return sorted(f"{prefix}/{path.rstrip('/').rpartition('/')[2]}" for path in found)

    def age(self, key: str) -> float:
        """Seconds since it was written."""
        return time.time() - float(self._do("modified", f"{self._root}/{key}").timestamp())

    def write(self, key: str, data: bytes, *, durable: bool = False) -> None:
        """Readers see the whole blob or none. A durable blob also outlasts a power cut."""
        if not self._local:
            self._do("pipe_file", f"{self._root}/{key}", data)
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
            self._do("rm_file", f"{self._root}/{key}")

    def delete_under(self, prefix: str) -> None:
        with suppress(FileNotFoundError):
            self._do("rm", f"{self._root}/{prefix}", recursive=True)

    def _do(self, method: str, *arguments: object, **options: object) -> Any:
        """Whatever goes wrong with a remote store is no fault of the item that is being worked on."""
        try:
            return getattr(self._files, method)(*arguments, **options)
        except Exception as error:
            if self._local or (isinstance(error, FileNotFoundError) and method != "pipe_file"):
                raise
            logger.warning("the blob store failed: %r", error)
            fault = "refuses the AWS_ credentials" if isinstance(error, PermissionError) else "is not answering"
            raise UnavailableError(f"the blob store {fault}") from error


def collection_prefix(collection_id: str) -> str:
    """Where the blobs are that go when their collection does."""
    return f"collections/{collection_id}"


def content_key(collection_id: str, kind: ContentKind, digest: str) -> str:
    """Where a collection keeps what it has made of a file's bytes. Copies of the file share it."""
    return f"{collection_prefix(collection_id)}/{kind}/{digest[:2]}/{digest}"


def crawls_prefix(collection_id: str) -> str:
    """Where a collection keeps what it knows of the shops that it has crawled."""
    return f"{collection_prefix(collection_id)}/crawls"


def comparisons_key(collection_id: str) -> str:
    """Where a collection keeps which of its pictures are copies of each other."""
    return f"{collection_prefix(collection_id)}/comparisons"


def encoders_key(collection_id: str, version: int) -> str:
    """Where a collection keeps what one version of a signal or a tagger has learnt."""
    return f"{collection_prefix(collection_id)}/encoders/{version}"
