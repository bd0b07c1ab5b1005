"""Reads a request from a task in Celery's message protocol 2. Only JSON is ever decoded."""

import base64
import json

from crosslens import limits
from crosslens.errors import InvalidArgumentError
from crosslens.v1.items_pb2 import WriteItemsRequest
from crosslens_gateway.http.requests import fill

TASK = "crosslens.write"


def read_task(message: bytes) -> WriteItemsRequest:
    if len(message) > limits.REQUEST_BYTES:
        raise InvalidArgumentError("task", f"it may be up to {limits.REQUEST_BYTES // limits.MEGABYTE} MB")
    try:
        envelope = json.loads(message)
        headers = envelope["headers"]
        name, plain = headers["task"], envelope["content-type"] == "application/json" and "compression" not in headers
        positional, named, _ = json.loads(base64.b64decode(envelope["body"])) if plain else ((), {}, None)
        named = dict(named)
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InvalidArgumentError("task", "it is not a Celery task") from None
    if name != TASK:
        raise InvalidArgumentError("task", f'there is no task {json.dumps(name)}; send "{TASK}"')
    if not plain:
        raise InvalidArgumentError("task", "send it with the serializer json, and without compression")
    if headers.get("eta") or headers.get("expires"):
        raise InvalidArgumentError("task", "tasks are taken in order, so leave out countdown, eta and expires")
    if positional:
        raise InvalidArgumentError("task", "give its arguments by name, as kwargs")
    fill(request := WriteItemsRequest(), named)
    if not request.idempotency_key:
        raise InvalidArgumentError("idempotency_key", "a task needs one, since it may be read twice")
    return request
