"""Reads a request from a task in Celery's message protocol 2. Only JSON is ever decoded."""

import base64
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from uuid import UUID

from crosslens import limits
from crosslens.errors import InvalidArgumentError
from crosslens.v1.items_pb2 import WriteItemsRequest
from crosslens_gateway.http.requests import fill

TASK = "crosslens.write"
# Celery marks the Python values that JSON lacks. Times and most bytes are under their mark as the API wants them.
_MARKED: dict[str, Callable[[Any], object]] = {
    "decimal": float,
    "uuid": lambda parts: str(UUID(**parts)),
    "bytes": lambda text: base64.b64encode(text.encode()).decode(),
}


def read_task(message: bytes) -> WriteItemsRequest:
    envelope, positional, named = _opened(message)
    headers = envelope["headers"]
    if headers.get("task") != TASK:
        raise InvalidArgumentError("task", f'there is no task {json.dumps(headers.get("task"))}; send "{TASK}"')
    if headers.get("eta") or headers.get("expires") or envelope["properties"].get("priority"):
        raise InvalidArgumentError(
            "task", "tasks are taken in order, so leave out priority, countdown, eta and expires"
        )
    if positional:
        raise InvalidArgumentError("task", "give its arguments by name, as kwargs")
    fill(request := WriteItemsRequest(), named)
    if not request.idempotency_key:
        raise InvalidArgumentError("idempotency_key", "a task needs one, since it may be read twice")
    return request


def refusal(message: bytes, reason: str) -> dict[str, object]:
    """What a producer needs to mend a task: its arguments, or where there are none its message, unless that is huge."""
    with suppress(InvalidArgumentError):
        if named := _opened(message)[2]:
            return {"idempotency_key": named.get("idempotency_key", ""), "reason": reason, "kwargs": named}
    kept = message[: 1000 if len(message) > limits.REQUEST_BYTES else None]
    return {"idempotency_key": "", "reason": reason, "message": kept.decode(errors="replace")}


def _opened(message: bytes) -> tuple[dict[str, Any], list[Any], dict[str, Any]]:
    if len(message) > limits.REQUEST_BYTES:
        raise InvalidArgumentError(
            "task", f"its JSON may be up to {limits.REQUEST_BYTES // limits.MEGABYTE * 3 // 4} MB"
        )
    try:
        envelope = json.loads(message)
        envelope |= {part: dict(envelope[part]) for part in ("headers", "properties")}
        if envelope["content-type"] != "application/json" or envelope["headers"].get("compression"):
            raise InvalidArgumentError("task", "send it with the serializer json, and without compression")
        positional, named, _ = json.loads(base64.b64decode(envelope["body"]), object_hook=_unmarked)
        return envelope, list(positional), dict(named)
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        raise InvalidArgumentError("task", "it is not a Celery task") from None


def _unmarked(given: dict[str, Any]) -> object:
    return (
        _MARKED.get(given["__type__"], str)(given["__value__"]) if given.keys() == {"__type__", "__value__"} else given
    )
