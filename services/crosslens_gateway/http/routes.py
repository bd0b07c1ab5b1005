"""The HTTP routes, read from the public protos' `google.api.http` options."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from google.api import annotations_pb2
from google.protobuf.descriptor import MethodDescriptor

from crosslens.v1 import (
    collections_pb2,
    concepts_pb2,
    duplicates_pb2,
    items_pb2,
    jobs_pb2,
    keys_pb2,
    search_pb2,
    signals_pb2,
    taggers_pb2,
)

SERVICES = [
    service
    for module in (
        search_pb2,
        items_pb2,
        collections_pb2,
        signals_pb2,
        concepts_pb2,
        taggers_pb2,
        duplicates_pb2,
        jobs_pb2,
        keys_pb2,
    )
    for service in module.DESCRIPTOR.services_by_name.values()
]


@dataclass(frozen=True)
class Binding:
    method: MethodDescriptor
    verb: str
    path: str
    """Such as `/v1/collections/{collection}/items/{item}`."""
    field: str
    """The request field that the path fills, if any."""
    name: str
    """The part of the path that fills it."""
    body: str
    """The request field that the body fills, `*` for the whole request, or nothing."""


def bindings() -> Iterator[Binding]:
    for service in SERVICES:
        for method in (method for method in service.methods if not method.client_streaming):
            rule = method.GetOptions().Extensions[annotations_pb2.http]
            verb = rule.WhichOneof("pattern")
            path, field, name = getattr(rule, verb), "", ""
            if variable := re.search(r"\{(\w+)=(.*)\}", path):
                field, name = variable[1], re.sub(r"(\w+)s/\*", r"\1s/{\1}", variable[2])
                path = path.replace(variable[0], name)
            yield Binding(method, verb.upper(), path, field, name, rule.body)
