"""Errors as gRPC statuses, and back."""

from collections.abc import Callable

import grpc
from google.protobuf.duration_pb2 import Duration
from google.rpc import code_pb2
from google.rpc.error_details_pb2 import BadRequest, RetryInfo
from google.rpc.status_pb2 import Status
from grpc_status import rpc_status

from crosslens.errors import CrosslensError, InvalidArgumentError, ResourceExhaustedError, UnavailableError

# A status travels in a header, whose size gRPC limits, and a message may quote a long value.
_LONGEST_MESSAGE = 600


def to_status(error: CrosslensError) -> Status:
    status = Status(code=code_pb2.Code.Value(error.status), message=_shorten(str(error)))
    if isinstance(error, InvalidArgumentError):
        violation = BadRequest.FieldViolation(field=_shorten(error.field), description=_shorten(error.reason))
        status.details.add().Pack(BadRequest(field_violations=[violation]))
    if isinstance(error, ResourceExhaustedError) and error.retry_seconds:
        status.details.add().Pack(RetryInfo(retry_delay=Duration(seconds=error.retry_seconds)))
    return status


def to_error(failure: grpc.RpcError, unanswered: Callable[[str], str]) -> CrosslensError:
    """`unanswered` makes the message for a call that got no answer, from what gRPC says of it."""
    code, message = failure.code(), failure.details() or ""
    status = rpc_status.from_call(failure)  # type: ignore[arg-type]
    for detail in status.details if status else ():
        if detail.Unpack(bad_request := BadRequest()):
            violation = bad_request.field_violations[0]
            return InvalidArgumentError(violation.field, violation.description)
        if detail.Unpack(retry := RetryInfo()):
            return ResourceExhaustedError(message, retry.retry_delay.seconds)
    if not status and code.name in ("UNAVAILABLE", "CANCELLED", "DEADLINE_EXCEEDED"):
        return UnavailableError(unanswered(message))
    kinds = {kind.status: kind for kind in CrosslensError.__subclasses__() if kind is not InvalidArgumentError}
    return kinds.get(code.name, CrosslensError)(message)


def _shorten(text: str) -> str:
    encoded, half = text.encode(errors="replace"), _LONGEST_MESSAGE // 2
    if len(encoded) > _LONGEST_MESSAGE:
        encoded = encoded[:half] + b"..." + encoded[-half:]
    return encoded.decode(errors="ignore")
