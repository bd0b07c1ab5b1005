"""An item's fields, and which of them are searched as text."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from google.protobuf.struct_pb2 import Struct
from google.protobuf.struct_pb2 import Value as ValueMessage

from crosslens import limits
from crosslens.errors import InvalidArgumentError

type Value = str | int | float | bool | Sequence[Value] | Mapping[str, Value] | None
type Fields = Mapping[str, Value]

_FIRST = ("title", "description")
_NOT_TEXT = frozenset({"path", "price"})
_CODE = re.compile(r"(?:.*[ _-])?(?:sku|gtin|ean|upc|mpn|isbn|bar[ _-]?code)s?[ _-]?\d*", re.IGNORECASE)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?: ?(?:Z|[+-][\d:]+))?)?")
_TITLE_WEIGHT, _OTHER_WEIGHT = 1.0, 0.8


class Text(NamedTuple):
    path: tuple[str, ...]
    """The names that lead to it, such as `variants` and `sku`."""
    text: str


def to_struct(fields: Fields) -> Struct:
    struct = Struct()
    for name, value in fields.items():
        try:
            struct.update({name: value})
        except ValueError, TypeError:
            raise InvalidArgumentError(f"fields.{name}", f"{value!r} is not a JSON value") from None
    return struct


def from_struct(struct: Struct) -> dict[str, Value]:
    """The fields as plain Python values, in the order of their names."""
    fields = struct.fields
    return {name: _plain(fields[name]) for name in sorted(fields)}


def _plain(value: ValueMessage) -> Value:
    match value.WhichOneof("kind"):
        case "string_value":
            return value.string_value
        case "number_value":
            return with_whole_numbers(value.number_value)
        case "bool_value":
            return value.bool_value
        case "struct_value":
            return from_struct(value.struct_value)
        case "list_value":
            return [_plain(element) for element in value.list_value.values]
    return None


def with_whole_numbers(value: Value) -> Value:
    """Messages hold every number as a double, and would give 2011 back as 2011.0."""
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    if isinstance(value, dict):
        return {name: inner if type(inner) is str else with_whole_numbers(inner) for name, inner in value.items()}
    return [with_whole_numbers(element) for element in value] if isinstance(value, list) else value


def check_fields(struct: Struct, field: str) -> None:
    if struct.ByteSize() > limits.FIELDS_BYTES:
        raise InvalidArgumentError(
            field, f"an item's fields may take up to {limits.FIELDS_BYTES // limits.MEGABYTE} MB"
        )
    for name, value in struct.fields.items():
        _check_value(value, f"{field}.{name}", limits.FIELD_DEPTH)


def _check_value(value: ValueMessage, field: str, depth: int) -> None:
    kind = value.WhichOneof("kind")
    if not depth:
        raise InvalidArgumentError(field, f"fields may be nested up to {limits.FIELD_DEPTH} deep")
    if kind == "number_value" and not math.isfinite(value.number_value):
        raise InvalidArgumentError(field, f"{value.number_value} is not a number that JSON can hold")
    if kind == "number_value" and 2**53 <= abs(value.number_value) < 1e21:
        raise InvalidArgumentError(field, "a number this long would lose its last digits; send it as a string")
    if kind == "struct_value":
        for name, inner in value.struct_value.fields.items():
            _check_value(inner, f"{field}.{name}", depth - 1)
    if kind == "list_value":
        for inner in value.list_value.values:
            _check_value(inner, field, depth - 1)


def texts_of(fields: Fields) -> list[str]:
    return [each.text for each in named_texts(fields)]


def named_texts(fields: Fields) -> list[Text]:
    """The item's searchable texts: its title, its description, then every other string that is not a date."""
    names = [*_FIRST, *sorted(fields.keys() - _NOT_TEXT - set(_FIRST))]
    return [text for name in names if name in fields for text in _texts((name,), fields[name])]


def is_key(path: tuple[str, ...]) -> bool:
    """Whether a field names its item, as a title, a SKU or a barcode does."""
    return path == ("title",) or bool(_CODE.fullmatch(path[-1]))


def weighted(texts: Iterable[Text], weights: Mapping[str, float]) -> Iterator[tuple[str, float]]:
    """The texts that are searched as words, each with its field's weight. The most specific name decides."""
    for path, text in texts:
        weight = _TITLE_WEIGHT if path == ("title",) else _OTHER_WEIGHT
        if weights:
            names = [".".join(path[:end]) for end in range(len(path), 0, -1)]
            if path[0] == "variants":
                names.insert(1, ".".join(path[1:]))
            weight = next((weights[name] for name in names if name in weights), weight)
        if weight:
            yield text, weight


def _texts(path: tuple[str, ...], value: Value) -> Iterator[Text]:
    if isinstance(value, str):
        if value.strip() and (not _ISO_DATE.fullmatch(value) or is_key(path)):
            yield Text(path, value)
    elif isinstance(value, Mapping):
        for name in sorted(value.keys() - _NOT_TEXT):
            yield from _texts((*path, name), value[name])
    elif isinstance(value, Sequence):
        for element in value:
            yield from _texts(path, element)
    elif type(value) is int and is_key(path):
        yield Text(path, str(value))
