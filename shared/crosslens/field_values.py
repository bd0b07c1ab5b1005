"""The values that facets, sorting, grouping and boosts read from an item's fields."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from crosslens.fields import Fields, Value
from crosslens.filters.literals import read_number

type Plain = str | int | float | bool


def values_at(fields: Fields, name: str) -> list[Plain]:
    """Each element of a list, and each variant's own value. A name with dots leads into objects."""
    variants = fields.get("variants")
    rows = [each for each in variants if isinstance(each, Mapping)] if isinstance(variants, list) else []
    own = _found(fields, name)
    return [value for row in rows for value in _found(row, name) or own] if rows else own


def spelling(value: Plain) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value).strip()


def sameness(value: Plain) -> str:
    """Equal for values that a filter does not tell apart."""
    return unicodedata.normalize("NFC", spelling(value).casefold())


def number_in(value: Plain) -> float | None:
    return None if isinstance(value, bool) else read_number(value.strip()) if isinstance(value, str) else value


def sort_key(value: Plain) -> tuple[bool, float, str]:
    """Numbers come before texts. ISO dates sort as text."""
    number = number_in(value)
    return (True, 0, sameness(value)) if number is None else (False, number, "")


def _found(fields: Fields, name: str) -> list[Plain]:
    return list(_flatten(fields, [name] if name in fields else name.split(".")))


def _flatten(value: Value, path: Sequence[str]) -> Iterator[Plain]:
    if isinstance(value, list):
        for element in value:
            yield from _flatten(element, path)
    elif isinstance(value, Mapping):
        yield from _flatten(value.get(path[0]), path[1:]) if path else ()
    elif not path and isinstance(value, str | int | float) and spelling(value):
        yield value
