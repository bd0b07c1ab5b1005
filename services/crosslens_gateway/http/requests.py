"""Builds a request message from an HTTP request's path, query string and body."""

import json
import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from google.protobuf import json_format, message_factory
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

from crosslens.errors import InvalidArgumentError
from crosslens_gateway.http.routes import Binding

_NOT_BASE64 = re.compile(r"[^\w+/=\s-]", re.ASCII)
_SCALARS = {
    FieldDescriptor.TYPE_STRING: "a string",
    FieldDescriptor.TYPE_BYTES: "a base64 string",
    FieldDescriptor.TYPE_BOOL: "true or false",
    FieldDescriptor.TYPE_FLOAT: "a number",
    FieldDescriptor.TYPE_DOUBLE: "a number",
}
_WELL_KNOWN = {
    "google.protobuf.Struct": "an object",
    "google.protobuf.Timestamp": "a time such as 2030-01-31T12:00:00Z",
}


def build_request(binding: Binding, path: Mapping[str, str], query: Iterable[tuple[str, str]], body: bytes) -> Message:
    request: Message = message_factory.GetMessageClass(binding.method.input_type)()
    values = _from_query(binding.method.input_type, query)
    if binding.body and body.strip():
        given = _from_json(body)
        values |= given if binding.body == "*" else {binding.body: given}
    if binding.field:
        values[binding.field] = binding.name.format_map(path)
    fill(request, values)
    return request


def _from_json(body: bytes) -> dict[str, Any]:
    try:
        given = json.loads(body)
    except (ValueError, RecursionError) as error:
        cause = "send a picture as a base64 string inside JSON" if body.startswith(b"--") else error
        raise InvalidArgumentError("body", f"it is not JSON: {cause}") from None
    if not isinstance(given, dict):
        raise InvalidArgumentError("body", "it must be a JSON object")
    return given


def _from_query(message: Descriptor, query: Iterable[tuple[str, str]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, text in query:
        field = _field(message, name, "")
        if field.is_repeated:
            values.setdefault(name, []).append(text)
        else:
            values[name] = {"true": True, "false": False}.get(text, text) if field.type == field.TYPE_BOOL else text
    return values


def fill(message: Message, values: object, prefix: str = "") -> None:
    """Parse a field at a time, since `json_format` does not say in a form we can use which one was wrong."""
    if not isinstance(values, dict):
        raise InvalidArgumentError(prefix.rstrip("."), "it must be a JSON object")
    for name, value in values.items():
        field = _field(message.DESCRIPTOR, name, prefix)
        inner = field.message_type
        ours = inner and inner.full_name.startswith("crosslens.") and not inner.GetOptions().map_entry
        if ours and field.is_repeated and isinstance(value, list):
            for number, element in enumerate(value):
                fill(getattr(message, field.name).add(), element, f"{prefix}{field.name}[{number}].")
        elif ours and not field.is_repeated and value is not None:
            fill(getattr(message, field.name), value, f"{prefix}{field.name}.")
        else:
            _parse(message, field, value, prefix)


def _parse(message: Message, field: FieldDescriptor, value: object, prefix: str) -> None:
    group = field.containing_oneof
    if group and value is not None and (other := message.WhichOneof(group.name)):
        raise InvalidArgumentError(prefix + field.name, f"give either {other} or {field.name}")
    wrong = InvalidArgumentError(prefix + field.name, f"expected {_expected(field)}")
    if field.type == field.TYPE_BYTES and isinstance(value, str) and _NOT_BASE64.search(value):
        raise wrong  # `json_format` would drop such characters silently.
    try:
        json_format.ParseDict({field.name: value}, message)
    except json_format.ParseError, ArithmeticError, AttributeError, RecursionError:
        raise wrong from None


def _expected(field: FieldDescriptor) -> str:
    if field.message_type and field.message_type.GetOptions().map_entry:
        return f"an object, each value {_kind(field.message_type.fields_by_name['value'])}"
    return f"a list, each entry {_kind(field)}" if field.is_repeated else _kind(field)


def _kind(field: FieldDescriptor) -> str:
    if field.enum_type:
        return f"one of {', '.join(value.name for value in field.enum_type.values if value.number)}"
    if inner := field.message_type:
        return _WELL_KNOWN.get(inner.full_name) or f"an object with {', '.join(inner.fields_by_name)}"
    return _SCALARS.get(field.type, "a whole number")


def _field(message: Any, name: str, prefix: str) -> FieldDescriptor:
    known = message.fields_by_name
    field: FieldDescriptor | None = known.get(name) or message.fields_by_camelcase_name.get(name)
    if field is None:
        close = get_close_matches(name, list(known), n=1, cutoff=0.7)
        way_out = f"did you mean {close[0]}?" if close else f"the fields are {', '.join(known)}"
        if "fields" in known and not close:
            way_out = 'put fields of your own inside "fields"'
        raise InvalidArgumentError(
            prefix + name.encode(errors="replace").decode(), f"there is no such field; {way_out}"
        )
    return field
