"""Derives the OpenAPI document from the public protos and their comments."""

import re
from importlib.metadata import version
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from crosslens_gateway.http.routes import SERVICES, Binding, bindings

Json = dict[str, Any]

_SCALARS: dict[int, Json] = {
    FieldDescriptor.TYPE_STRING: {"type": "string"},
    FieldDescriptor.TYPE_BYTES: {"type": "string", "format": "byte"},
    FieldDescriptor.TYPE_BOOL: {"type": "boolean"},
    FieldDescriptor.TYPE_INT32: {"type": "integer", "format": "int32"},
    FieldDescriptor.TYPE_FLOAT: {"type": "number", "format": "float"},
    FieldDescriptor.TYPE_DOUBLE: {"type": "number"},
}
_WELL_KNOWN: dict[str, Json] = {
    "google.protobuf.Struct": {"type": "object", "additionalProperties": True},
    "google.protobuf.Empty": {"type": "object"},
    "google.protobuf.Timestamp": {"type": "string", "format": "date-time"},
}
_NUMBER = {"type": "integer", "format": "int64", "minimum": 0}
_IN_PATH: dict[str, Json] = {"job": _NUMBER, "dismissal": _NUMBER, "picture": _NUMBER}
_STATUS: Json = {
    "code": {"type": "integer", "description": "The HTTP status."},
    "status": {"type": "string", "description": "The gRPC status, such as INVALID_ARGUMENT."},
    "message": {"type": "string", "description": "The thing, the cause and the way out."},
    "details": {"type": "array", "items": {"type": "object"}, "description": "A BadRequest that names the field."},
}
_KEY = {"type": "http", "scheme": "bearer", "description": "A secret from `crosslens keys create`."}
_ITEM = {"fields": {"title": "Red summer dress", "price": 39.9}}
_EXAMPLES: dict[str, Json] = {
    "Search": {"text": "a dog on a beach"},
    "Ingest": {"sources": ["/home/me/Pictures"]},
    "CreateCollection": {},
    "CreateKey": {"role": "ROLE_SEARCH", "collections": ["collections/default"]},
    "PutItem": _ITEM,
    "PatchItem": {"fields": {"price": 29.9}},
    "BatchPutItems": {"items": [{"id": "42", **_ITEM}]},
    "BatchPatchItems": {"patches": [{"id": "42", "fields": {"price": 29.9}}]},
}


def describe(descriptors: FileDescriptorSet) -> Json:
    document = _Document(_comments(descriptors))
    paths: Json = {}
    for binding in bindings():
        paths.setdefault(binding.path, {})[binding.verb.lower()] = document.operation(binding)
    return {
        "openapi": "3.0.3",
        "info": {"title": "Crosslens", "version": version("crosslens")},
        "tags": [{"name": _tag(s.name), "description": document.comments[s.full_name]} for s in SERVICES],
        "paths": paths,
        "security": [{"key": []}, {}],
        "components": {"schemas": dict(sorted(document.schemas.items())), "securitySchemes": {"key": _KEY}},
    }


class _Document:
    def __init__(self, comments: dict[str, str]) -> None:
        self.comments = comments
        self.schemas: Json = {"Error": _object({"error": _object(_STATUS)})}

    def operation(self, binding: Binding) -> Json:
        method = binding.method
        rest = [field for field in method.input_type.fields if field.name not in (binding.field, binding.body)]
        in_path = [
            {"name": name, "in": "path", "required": True, "schema": _IN_PATH.get(name, {"type": "string"})}
            | ({"example": "default"} if name == "collection" else {})
            for name in re.findall(r"\{(\w+)\}", binding.path)
        ]
        in_query = [
            {
                "name": field.name,
                "in": "query",
                "required": field.name in ("collection_id", "key_id"),
                "description": self.comments[field.full_name],
                "schema": self.type(field),
            }
            for field in (rest if binding.body != "*" else [])
        ]
        if method.output_type.name == "HttpBody":
            answer = {"*/*": {"schema": {"type": "string", "format": "binary"}}}
        else:
            answer = _json(self.message(method.output_type))
        operation: Json = {
            "operationId": method.name,
            "tags": [_tag(method.containing_service.name)],
            "summary": self.comments[method.full_name].partition(". ")[0].removesuffix("."),
            "description": self.comments[method.full_name],
            "parameters": in_path + in_query,
            "responses": {
                "200": {"description": "It worked.", "content": answer},
                "default": {"description": "It did not.", "content": _json({"$ref": "#/components/schemas/Error"})},
            },
        }
        if binding.body:
            body = (
                self.fields(rest) if binding.body == "*" else self.type(method.input_type.fields_by_name[binding.body])
            )
            example = {"example": _EXAMPLES[method.name]} if method.name in _EXAMPLES else {}
            operation["requestBody"] = {"content": {"application/json": {"schema": body, **example}}}
        return operation

    def message(self, message: Descriptor) -> Json:
        if message.full_name in _WELL_KNOWN:
            return _WELL_KNOWN[message.full_name]
        if message.name not in self.schemas:
            self.schemas[message.name] = {}
            self.schemas[message.name] = self.fields(message.fields) | {"description": self.comments[message.full_name]}
        return {"$ref": f"#/components/schemas/{message.name}"}

    def fields(self, fields: Any) -> Json:
        properties = {}
        for field in fields:
            schema = self.type(field)
            properties[field.name] = {"allOf": [schema]} if "$ref" in schema else dict(schema)
            properties[field.name]["description"] = self.comments[field.full_name]
            if "Output only" in self.comments[field.full_name]:
                properties[field.name]["readOnly"] = True
        return _object(properties)

    def type(self, field: FieldDescriptor) -> Json:
        if field.message_type and field.message_type.GetOptions().map_entry:
            return {"type": "object", "additionalProperties": self.type(field.message_type.fields_by_name["value"])}
        if field.message_type:
            schema = self.message(field.message_type)
        elif field.enum_type:
            schema = {"type": "string", "enum": [value.name for value in field.enum_type.values]}
        elif field.name == "page_size":
            most = re.findall(r"at most ([\d,]+)", self.comments[field.full_name])[0]
            schema = _SCALARS[field.type] | {"minimum": 0, "maximum": int(most.replace(",", ""))}
        else:
            schema = _SCALARS[field.type]
        return {"type": "array", "items": schema} if field.is_repeated else schema


def _comments(descriptors: FileDescriptorSet) -> dict[str, str]:
    """Each element's leading comment, by its full name. A location's path alternates field numbers and indices."""
    comments = {}
    for file in descriptors.file:
        for location in file.source_code_info.location:
            if location.leading_comments and len(location.path) % 2 == 0:
                element: Any = file
                name = file.package
                for number, index in zip(location.path[::2], location.path[1::2], strict=True):
                    element = getattr(element, element.DESCRIPTOR.fields_by_number[number].name)[index]
                    name += f".{element.name}"
                comments[name] = " ".join(location.leading_comments.split())
    return comments


def _tag(service: str) -> str:
    return service.removesuffix("Service")


def _object(properties: Json) -> Json:
    return {"type": "object", "properties": properties}


def _json(schema: Json) -> Json:
    return {"application/json": {"schema": schema}}
