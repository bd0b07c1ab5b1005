"""One JSON document: a list of objects, or an object that wraps such a list."""

import json
from collections.abc import Iterator
from pathlib import Path

from crosslens.fields import Value
from crosslens.limits import MEGABYTE
from crosslens_intake.sources.catalogue.formats.header import SAMPLE_ROWS
from crosslens_intake.sources.catalogue.formats.json_values import decode, object_row
from crosslens_intake.sources.catalogue.formats.lines import NOT_UTF8
from crosslens_intake.sources.catalogue.rows import (
    BadRowError,
    IsKnownName,
    Piece,
    Place,
    cannot_read,
    file_name,
    listed,
    origin,
    quoted,
    refusal,
)
from crosslens_intake.sources.findings import Notice, Unreadable

LARGEST_BYTES = 256 * MEGABYTE
_USUAL_KEYS = ("products", "items", "data", "results", "records", "rows")
_DEEPEST_WRAPPING = 4


def read_json(path: Path, is_known: IsKnownName) -> Iterator[Piece]:
    items = _document(path)
    if isinstance(items, dict):
        lists = dict(_lists_of_objects(items, ()))
        if sum(map(is_known, items)) > 1 and not any(map(_is_usual, lists)):
            items = [items]
        elif lists:
            keys = max(lists, key=lambda keys: (_is_usual(keys), _count_known(lists[keys], is_known), len(lists[keys])))
            items, others = lists[keys], [".".join(other) for other in lists if other != keys]
            rest = f", and not those in {listed(others)}" if others else ""
            yield Notice(f"{file_name(path)}: the items are those in {quoted('.'.join(keys))}{rest}")
    if not isinstance(items, list):
        raise refusal(path, 'there is no list of items; write them as [{"id": …, "title": …}, …]')
    for number, item in enumerate(items, 1):
        place = Place(number, "item")
        try:
            yield object_row(place, item)
        except BadRowError as error:
            yield Unreadable(origin(path, place), str(error))


def _document(path: Path) -> Value:
    try:
        if path.stat().st_size > LARGEST_BYTES:
            limit = f"{LARGEST_BYTES // MEGABYTE} MB"
            raise refusal(path, f"a JSON document may take up to {limit}; save it as JSON Lines, which has no limit")
        return decode(path.read_text(encoding="utf-8-sig").strip("\ufeff") or "[]")
    except OSError as error:
        raise cannot_read(path, error) from None
    except UnicodeDecodeError:
        raise refusal(path, NOT_UTF8) from None
    except json.JSONDecodeError as error:
        way_out = "with one object a line, rename it to end in .jsonl" if error.msg == "Extra data" else "mend it there"
        where = f"line {error.lineno}, character {error.colno}"
        raise refusal(path, f"not valid JSON at {where} ({error.msg}); {way_out}") from None
    except BadRowError as error:
        raise refusal(path, str(error)) from None


def _lists_of_objects(value: Value, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], list[Value]]]:
    if isinstance(value, list):
        # An empty list of products must not give way to the list of categories beside it.
        if any(isinstance(element, dict) for element in value) or (not value and _is_usual(keys)):
            yield keys, value
    elif isinstance(value, dict) and len(keys) < _DEEPEST_WRAPPING:
        for key, inner in value.items():
            yield from _lists_of_objects(inner, (*keys, key))


def _is_usual(keys: tuple[str, ...]) -> bool:
    return keys[-1].lower() in _USUAL_KEYS


def _count_known(items: list[Value], is_known: IsKnownName) -> int:
    return sum(map(is_known, {key for item in items[:SAMPLE_ROWS] if isinstance(item, dict) for key in item}))
