"""JSON text as values that fields can hold."""

import json
import math
import re
from functools import lru_cache

from crosslens.fields import Value
from crosslens_intake.sources.catalogue.names import field_names
from crosslens_intake.sources.catalogue.rows import BadRowError, Place, Row, quoted
from crosslens_intake.sources.catalogue.values.numbers import LARGEST_EXACT, simplest

DEEPEST = 20
"""Protobuf reads messages nested 100 deep, and each level of an object costs it three."""
TOO_DEEP = f"values are nested more than {DEEPEST} deep; flatten them"
_HALF_EMOJI = re.compile(r"\\u[dD]")


def decode(text: str) -> Value:
    """Raises `json.JSONDecodeError` or `BadRowError`."""
    try:
        value: Value = _DECODER.decode(text)
        if _HALF_EMOJI.search(text):  # which cutting UTF-16 text leaves, and which has no UTF-8 form
            value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except RecursionError:
        raise BadRowError(TOO_DEEP) from None
    return value


def object_row(place: Place, item: Value) -> Row:
    if not isinstance(item, dict):
        raise BadRowError('not a JSON object; write each item as {"id": …, "title": …}')
    if _is_deeper(item, DEEPEST):
        raise BadRowError(TOO_DEEP)
    return Row(place, _names(tuple(item)), list(item.values()))


def _is_deeper(value: dict[str, Value] | list[Value], levels: int) -> bool:
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(child, levels - 1) for child in children if isinstance(child, (dict, list)))


def _object(pairs: list[tuple[str, Value]]) -> dict[str, Value]:
    values = dict(pairs)
    if len(values) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise BadRowError(f"the key {quoted(key)} appears twice in one object; remove one")
            seen.add(key)
    return values


def _integer(digits: str) -> int | str:
    return int(digits) if len(digits) < 20 and abs(int(digits)) <= LARGEST_EXACT else digits


def _float(text: str) -> float | None:
    return simplest(number) if math.isfinite(number := float(text)) else None


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_int=_integer, parse_float=_float, parse_constant=_float)
_names = lru_cache(maxsize=64)(field_names)
