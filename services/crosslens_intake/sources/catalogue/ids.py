"""Ids for rows that have none, and the check that an id means one item."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from xxhash import xxh3_64_intdigest, xxh3_128_hexdigest

from crosslens.fields import Value
from crosslens_intake.sources.catalogue.rows import BadRowError, Place, quoted
from crosslens_intake.sources.catalogue.schema import Content

_canonical = json.JSONEncoder(sort_keys=True).encode


class DerivedIds:
    """An id follows from the catalogue's location and the item's title and pictures, so other fields may change.

    Rows that share those, such as the sizes of one shirt, are told apart by every field but the price.
    """

    def __init__(self, path: Path, contents: Iterable[Content]) -> None:
        self.folder = str(path.parent)
        self._catalogue = os.path.normpath(path)
        first_variant: dict[str, str] = {}
        self._shared: set[str] = set()
        for content in contents:
            short, full = self._short(content), self._full(content)
            if first_variant.setdefault(short, full) != full:
                self._shared.add(short)

    def of(self, content: Content) -> str:
        short = self._short(content)
        return self._full(content) if short in self._shared else short

    def _short(self, content: Content) -> str:
        return self._digest(content.fields.get("title") or content.fields.get("description"), content.pictures)

    def _full(self, content: Content) -> str:
        fields = {name: value for name, value in content.fields.items() if name not in ("price", "price_text")}
        return self._digest(fields, content.pictures)

    def _digest(self, *values: Value) -> str:
        return xxh3_128_hexdigest(_canonical([self._catalogue, *values]).encode())


class SeenIds:
    def __init__(self) -> None:
        self._seen: dict[str, tuple[Place, int]] = {}

    def is_new(self, id_: str, place: Place, content: Content) -> bool:
        """False for an exact repeat. The same id with other content is a bad row."""
        digest = xxh3_64_intdigest(_canonical([content.fields, content.pictures]).encode())
        first, first_digest = self._seen.setdefault(id_, (place, digest))
        if first_digest == digest:
            return first == place
        if content.id is None:
            raise BadRowError(f"differs from {first} only in its price; add an id column to keep both")
        raise BadRowError(f"the id {quoted(id_)} is already used by {first}; give each item its own id")
