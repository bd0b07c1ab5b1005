"""Costly features, kept by the hash of their content, so that the same content is never computed twice."""

import hashlib
import time
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

import xxhash

from crosslens.internal.v1.records_pb2 import Tensor
from crosslens.wiring.storage.blobs import Blobs

_CHECKSUM_BYTES = 8


def digest_of(content: bytes) -> str:
    return xxhash.xxh3_128_hexdigest(content)


def digest_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


class FeatureCache:
    """Entries are not synced to disk, so each carries a checksum, and one that a power cut damaged is a miss."""

    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs

    def get(self, version: str, digest: str) -> Tensor | None:
        """`version` names the extractor and everything else that its result depends on."""
        entry = self._blobs.read(feature_key(version, digest)) or b""
        checksum, content = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
        return Tensor.FromString(content) if checksum == xxhash.xxh3_64_digest(content) else None

    def put(self, version: str, digest: str, feature: Tensor) -> None:
        content = feature.SerializeToString()
        self._blobs.write(feature_key(version, digest), xxhash.xxh3_64_digest(content) + content)

    def versions(self) -> list[str]:
        extractors = self._blobs.folders_under("features")
        return [key.removeprefix("features/") for each in extractors for key in self._blobs.folders_under(each)]

    def keep_only(self, digests: Container[str], since: float) -> None:
        """Remove the entries of all other content, except those written after the Unix time `since`."""
        for version in self.versions():
            for key in self._blobs.keys_under(f"features/{version}"):
                with suppress(FileNotFoundError):
                    if key.rpartition("/")[2] not in digests and time.time() - self._blobs.age(key) < since:
                        self._blobs.delete(key)


def feature_key(version: str, digest: str) -> str:
    return f"features/{version}/{digest[:2]}/{digest}"
