"""JSON Lines: one object on each line."""

import json
import math
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from crosslens.fields import Value
from crosslens_intake.sources.catalogue.formats.lines import read_lines
from crosslens_intake.sources.catalogue.names import field_names
from crosslens_intake.sources.catalogue.rows import BadRowError, IsKnownName, Piece, Row, origin, quoted, refusal
from crosslens_intake.sources.catalogue.values.numbers import LARGEST_EXACT, simplest
from crosslens_intake.sources.findings import Unreadable

DEEPEST = 20
"""Protobuf reads messages nested 100 deep, and each level of an object costs it three."""
_TOO_DEEP = f"values are nested more than {DEEPEST} deep; flatten them"


def read_jsonl(path: Path, _: IsKnownName) -> Iterator[Piece]:
    lines = ((number, text) for number, line in enumerate(read_lines(path), 1) if (text := line.strip("\ufeff \t\n")))
    for place, (number, line) in enumerate(lines):
        if place == 0 and (line.startswith("[") or line == "{"):
            raise refusal(path, "this is one JSON document, not one object a line; convert it with `jq -c '.[]'`")
        try:
            values = _parse(line)
        except BadRowError as error:
            yield Unreadable(origin(path, number), str(error))
        else:
            yield Row(number, _names(tuple(values)), list(values.values()))


def _parse(line: str) -> dict[str, Value]:
    try:
        values = _DECODER.decode(line.removesuffix(","))
    except json.JSONDecodeError as error:
        raise BadRowError(f"not valid JSON at character {error.pos + 1} ({error.msg}); mend the line") from None
    except RecursionError:
        raise BadRowError(_TOO_DEEP) from None
    if not isinstance(values, dict):
        raise BadRowError('not a JSON object; write each item as {"id": …, "title": …}')
    if line.count("{") + line.count("[") > DEEPEST and _is_deeper(values, DEEPEST):
        raise BadRowError(_TOO_DEEP)
    if "\\ud" in line or "\\uD" in line:  # half an emoji, as cutting UTF-16 text leaves, has no UTF-8 form
        values = json.loads(json.dumps(values, ensure_ascii=False).encode(errors="replace"))
    return dict(values)


def _is_deeper(value: Value, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(child, levels - 1) for child in children)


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
