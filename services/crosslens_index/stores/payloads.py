"""An item's fields in the form that Qdrant filters on.

An item has one row, or one for each variant. A row has a list of hashed keywords, each for a fact such as "colour is
red" or "it has a price", and a column for each field that holds numbers, dates or places. So one index serves all
equalities, any name is safe in a Qdrant path, and a long text takes no more room than a short one.
"""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, Literal

import xxhash

from crosslens.fields import Fields, Value
from crosslens.filters.literals import read_number, read_period
from crosslens.filters.scanner import spell
from crosslens.filters.tree import Path

ROWS, KEYWORDS, NAMES = "rows", "keywords", "names"
VALUES_IN_VARIANTS = 200_000
COLUMN_INDEXES = 48

_VARIANTS = "variants"
_PLAIN = (str, int, float)
_PATHS_KEPT = 1024
_spell = lru_cache(_PATHS_KEPT)(spell)

type Payload = dict[str, Any]
type Row = dict[str, list[Any]]
type IndexType = Literal["keyword", "integer", "float", "geo"]


def keyword(fact: Literal["has", "text", "number", "id", "varies"], path: Path, value: str | float = "") -> int:
    """A whole number, which Edge takes in twice as fast as a text, and which fits Qdrant's signed 64 bits."""
    if fact == "text":
        value = unicodedata.normalize("NFC", str(value).strip().casefold())
    elif fact == "number":
        value = float(value) + 0.0  # -0.0 becomes 0.0
    return xxhash.xxh3_64_intdigest(f"{_stem(fact, path)}{value}".encode(errors="surrogatepass")) >> 1


@lru_cache(_PATHS_KEPT)
def column(kind: Literal["number", "date", "place"], path: Path) -> str:
    return f"{kind}_{keyword('has', path):x}"


def variants_in(fields: Fields) -> list[Fields]:
    listed = fields.get(_VARIANTS)
    return [each for each in listed if isinstance(each, Mapping)] if isinstance(listed, list | tuple) else []


def payload_of(item: str, fields: Fields) -> Payload:
    variants = variants_in(fields)
    overrides = [{name: v for name, v in each.items() if v is not None} | {_VARIANTS: each} for each in variants]
    shared = {name: _facts(name, value) for name, value in fields.items() if not (variants and name == _VARIANTS)}
    rows: list[Row] = []
    room = VALUES_IN_VARIANTS
    for override in overrides or [{}]:
        row: Row = defaultdict(list, {KEYWORDS: [keyword("id", (), item)]})
        for facts in (shared | {name: _facts(name, value) for name, value in override.items()}).values():
            for key, value in facts:
                row[key].append(value)
        rows.append(dict(row))
        if (room := room - sum(map(len, row.values()))) < 0:
            break
    rows[0][KEYWORDS] += [keyword("varies", (name,)) for name in sorted(set().union(*overrides))]
    names = {_spell(path) for each in (fields, *variants) for name in each for path, _ in _walk((name,), each[name])}
    return {ROWS: rows, NAMES: sorted(names)}


def column_indexes(payloads: Iterable[Payload]) -> dict[str, IndexType]:
    keys = dict.fromkeys(key for payload in payloads for row in payload[ROWS] for key in row if key != KEYWORDS)
    return {f"{ROWS}[].{key}": "geo" if key.startswith("place") else "float" for key in keys}


@lru_cache(_PATHS_KEPT)
def _stem(fact: str, path: Path) -> str:
    return json.dumps([fact, path])


@lru_cache(_PATHS_KEPT)
def _presence(path: Path) -> tuple[int, ...]:
    """The keywords which say that an item has the path, and all that lead to it."""
    return tuple(keyword("has", path[:length]) for length in range(1, len(path) + 1))


def _walk(path: Path, value: Value) -> list[tuple[Path, Value]]:
    found = [(path, value)]
    if isinstance(value, _PLAIN):
        return found
    if isinstance(value, Mapping):
        return found + [each for name, inner in value.items() for each in _walk((*path, name), inner)]
    return found + [each for element in value or () for each in _walk(path, element)]


def _facts(name: str, field: Value) -> list[tuple[str, Any]]:
    """The entries that one field adds to a row."""
    facts: list[tuple[str, Any]] = []
    present: set[int] = set()
    for path, value in _walk((name,), field):
        facts += _entries(path, value)
        if value.strip() if isinstance(value, str) else isinstance(value, _PLAIN):
            present.update(_presence(path))
    return facts + [(KEYWORDS, each) for each in sorted(present)]


def _entries(path: Path, value: Value) -> Iterator[tuple[str, Any]]:
    if isinstance(value, bool | str):
        text = str(value).strip()
        yield KEYWORDS, keyword("text", path, text)
        if (number := read_number(text)) is not None:
            yield column("number", path), number
        elif period := read_period(text):
            yield column("date", path), float(period.start)
    elif isinstance(value, int | float):
        yield KEYWORDS, keyword("number", path, value)
        yield column("number", path), float(value)
    elif isinstance(value, Mapping):
        lat, lon = (read_number(str(value.get(name))) for name in ("lat", "lon"))
        if lat is not None and lon is not None and abs(lat) <= 90 and abs(lon) <= 180:
            yield column("place", path), {"lat": lat, "lon": lon}
