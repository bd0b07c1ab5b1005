"""Keeps a crawl's state in blobs, one for each page, so that an interruption loses nothing."""

import json
import time
import zlib
from collections.abc import Collection, Iterator
from dataclasses import asdict
from typing import Any

from xxhash import xxh3_128_hexdigest

from crosslens.wiring.storage.blobs import Blobs, crawls_prefix
from crosslens.wiring.storage.disposal import write_unless_deleted
from crosslens_intake.sources.site.pages import Page, Visit

_RESUMABLE_SECONDS = 24 * 3600


class Memory:
    def __init__(self, blobs: Blobs, collection_id: str, source: str) -> None:
        self._blobs, self._collection_id = blobs, collection_id
        self._prefix = f"{crawls_prefix(collection_id)}/{xxh3_128_hexdigest(source.encode())}"

    def rate(self, chosen: float, *, forget: bool) -> float:
        """The user's last choice, or 0."""
        if chosen or forget:
            self._write(f"{self._prefix}/rate", chosen)
        return float(self._read(f"{self._prefix}/rate") or 0)

    def begin(self, last_visit: float) -> float:
        """When the crawl began: now, unless one was interrupted lately."""
        begun = self._read(f"{self._prefix}/begun")
        if not begun or time.time() - last_visit > _RESUMABLE_SECONDS:
            self._write(f"{self._prefix}/begun", begun := time.time())
        return float(begun)

    def end(self) -> None:
        self._blobs.delete(f"{self._prefix}/begun")

    def visits(self) -> Iterator[Visit]:
        return filter(None, map(self._visit, self._blobs.keys_under(f"{self._prefix}/pages")))

    def recall(self, url: str) -> Visit | None:
        return self._visit(self._key(url))

    def keep(self, visit: Visit) -> None:
        self._write(self._key(visit.url), asdict(visit))

    def keep_only(self, urls: Collection[str]) -> None:
        for key in set(self._blobs.keys_under(f"{self._prefix}/pages")) - set(map(self._key, urls)):
            self._blobs.delete(key)

    def _key(self, url: str) -> str:
        digest = xxh3_128_hexdigest(url.encode())
        return f"{self._prefix}/pages/{digest[:2]}/{digest}"

    def _visit(self, key: str) -> Visit | None:
        kept = self._read(key)
        return Visit(**kept | {"page": Page(**kept["page"])}) if kept else None

    def _write(self, key: str, value: object) -> None:
        write_unless_deleted(self._blobs, self._collection_id, key, zlib.compress(json.dumps(value).encode()))

    def _read(self, key: str) -> Any:
        try:
            return json.loads(zlib.decompress(self._blobs.read(key) or b""))
        except zlib.error:  # What is missing or damaged is fetched again.
            return None
