"""Bytes by key, and the keys of what a collection keeps."""

from typing import Literal, Protocol, get_args

from crosslens.wiring.storage.folder import Folder

type ContentKind = Literal["thumbnails", "passages", "fetched"]
CONTENT_KINDS: tuple[ContentKind, ...] = get_args(ContentKind.__value__)


class Blobs(Protocol):
    """One test suite holds a folder and a bucket to it."""

    def read(self, key: str) -> bytes | None: ...

    def exists(self, key: str) -> bool: ...

    def keys_under(self, prefix: str) -> list[str]: ...

    def folders_under(self, prefix: str) -> list[str]: ...

    def age(self, key: str) -> float:
        """Seconds since it was written. Raises FileNotFoundError."""

    def write(self, key: str, data: bytes, *, durable: bool = False) -> None:
        """Readers see the whole blob or none. A durable blob also outlasts a power cut."""

    def delete(self, key: str) -> None: ...

    def delete_under(self, prefix: str) -> None:
        """A blob that is written meanwhile may stay."""


def open_blobs(url: str) -> Blobs:
    """From an `s3://` or a `file://` URL, or a folder's path."""
    if url.startswith("s3:"):
        from crosslens.wiring.storage.bucket import Bucket  # Its library comes with the extra `cluster`.

        return Bucket(url)
    return Folder(url.removeprefix("file://"))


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
