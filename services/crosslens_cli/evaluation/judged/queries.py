"""Reads `queries.jsonl`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from crosslens import limits
from crosslens.errors import InvalidArgumentError
from crosslens.names import check_item_id
from crosslens_cli.evaluation.judged.lines import lines_of

_EXAMPLE = '{"id": "q1", "text": "red dress"}'


@dataclass(frozen=True)
class Query:
    id: str
    text: str = ""
    item: str = ""
    image: Path | None = None
    relevant: Mapping[str, int] = field(default_factory=dict)
    """The items whose grade is above 0, with their grades."""
    place: str = "query"
    """Where it was written."""

    def __str__(self) -> str:
        parts = self.text, self.item and f"item {self.item}", f"image {self.image.name}" if self.image else ""
        return " + ".join(filter(None, parts))


def read_queries(path: Path) -> list[Query]:
    queries: dict[str, Query] = {}
    for place, line in lines_of(path):
        query = _query(place, line, path.parent)
        if queries.setdefault(query.id, query) is not query:
            raise InvalidArgumentError(place, f'an earlier query has the id "{query.id}"; give each its own')
    return list(queries.values())


def _query(place: str, line: str, folder: Path) -> Query:
    try:
        # Numbers stay as they were written, so that the id 1.10 matches the same text in qrels.txt.
        record = json.loads(line, parse_int=str, parse_float=str)
    except ValueError, RecursionError:
        record = None
    if not isinstance(record, dict):
        raise InvalidArgumentError(place, f"it is not a JSON object on one line, such as {_EXAMPLE}")
    id, text, item, image = (_text(place, record, key) for key in ("id", "text", "item", "image"))
    if not (id.strip() and (text.strip() or item or image)):
        raise InvalidArgumentError(place, f"a query needs an id, and a text, an item or an image, as in {_EXAMPLE}")
    picture = _picture(place, folder / image) if image else None
    return Query(id.strip(), text, item and check_item_id(item, place), picture, place=place)


def _text(place: str, record: Mapping[str, object], key: str) -> str:
    value = record.get(key)
    if not isinstance(value, str | None):
        raise InvalidArgumentError(place, f'"{key}" must be a string or a number')
    return value or ""


def _picture(place: str, path: Path) -> Path:
    try:
        if not path.is_file():
            raise InvalidArgumentError(place, f'image "{path}" not found (a relative path starts beside this file)')
        with path.open("rb"):
            size = path.stat().st_size
    except OSError as error:
        raise InvalidArgumentError(place, f'image "{path}" cannot be read: {error.strerror}') from None
    if not 0 < size <= limits.REQUEST_BYTES:
        problem = f"is larger than {limits.REQUEST_BYTES // limits.MEGABYTE} MB" if size else "is empty"
        raise InvalidArgumentError(place, f'image "{path}" {problem}')
    return path
