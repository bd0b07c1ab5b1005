"""An item's fields, and which of them are searched as text."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from google.protobuf import json_format
from google.protobuf.struct_pb2 import Struct

Value: TypeAlias = str | int | float | bool | Sequence["Value"] | Mapping[str, "Value"] | None
Fields: TypeAlias = Mapping[str, Value]

_FIRST = ("title", "description")
_NOT_TEXT = frozenset({"path", "price"})


def to_struct(fields: Fields) -> Struct:
    struct = Struct()
    struct.update(fields)
    return struct


def from_struct(struct: Struct) -> dict[str, Value]:
    """The fields as plain Python values, in the order of their names."""
    return dict(sorted(json_format.MessageToDict(struct).items()))


def texts_of(fields: Fields) -> list[str]:
    """The item's searchable texts: its title, its description, then every other string in its fields."""
    names = [*_FIRST, *sorted(fields.keys() - _NOT_TEXT - set(_FIRST))]
    return [text for name in names for text in _strings(fields.get(name)) if text.strip()]


def _strings(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        for name in sorted(value.keys() - _NOT_TEXT):
            yield from _strings(value[name])
    elif isinstance(value, Sequence):
        for element in value:
            yield from _strings(element)
