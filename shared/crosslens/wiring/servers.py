"""gRPC servers, with the one interceptor that checks credentials and maps errors to status codes."""

import hmac
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_status import rpc_status

from crosslens.errors import CrosslensError, PermissionDeniedError
from crosslens.wiring.channels import CREDENTIAL_HEADER
from crosslens.wiring.statuses import to_status

logger = logging.getLogger(__name__)

_THREADS = 32

Admit = Callable[[str], object]
"""Refuses a call by its `authorization` header, or returns the caller. A servicer gets that as its context."""


@contextmanager
def only_crosslens_errors(method: str) -> Iterator[None]:
    """Log an error that nobody foresaw, and tell the caller no more than its kind."""
    try:
        yield
    except CrosslensError:
        raise
    except Exception as error:
        logger.exception("%s failed", method)
        raise CrosslensError(f"internal error ({type(error).__name__}); the server's log has the details") from error


class _Interceptor(grpc.ServerInterceptor):
    def __init__(self, admit: Admit) -> None:
        self._admit = admit

    def intercept_service(self, continuation: Callable[..., Any], details: grpc.HandlerCallDetails) -> Any:
        handler = continuation(details)
        if handler is None:
            return None
        # A handler of a stream reads only what it asks for, so in these two a stranger's request stays unread.
        if details.method == "/grpc.health.v1.Health/Check":
            return grpc.stream_unary_rpc_method_handler(
                lambda _, context: handler.unary_unary(health_pb2.HealthCheckRequest(), context),
                response_serializer=handler.response_serializer,
            )
        try:
            with only_crosslens_errors(details.method):
                caller = self._admit(str(dict(details.invocation_metadata).get(CREDENTIAL_HEADER, "")))
        except CrosslensError as error:
            status = rpc_status.to_status(to_status(error))
            return grpc.stream_unary_rpc_method_handler(lambda _, context: context.abort_with_status(status))
        if not details.method.startswith("/crosslens."):
            return handler

        def handle(request: Any, context: grpc.ServicerContext) -> Any:
            try:
                with only_crosslens_errors(details.method):
                    return handler.unary_unary(request, context if caller is None else caller)
            except CrosslensError as error:
                context.abort_with_status(rpc_status.to_status(to_status(error)))

        return grpc.unary_unary_rpc_method_handler(handle, handler.request_deserializer, handler.response_serializer)


def new_server(name: str, credential: str) -> grpc.Server:
    """A server for an inner service, whose callers all share one credential."""
    return new_guarded_server(name, partial(_check_credential, f"Bearer {credential}"))


def new_guarded_server(name: str, admit: Admit, largest_request: int = -1) -> grpc.Server:
    """A server with health checks, and no port yet."""
    server = grpc.server(
        ThreadPoolExecutor(_THREADS, thread_name_prefix=name),
        interceptors=[_Interceptor(admit)],
        options=[("grpc.max_receive_message_length", largest_request), ("grpc.so_reuseport", 0)],
    )
    health_pb2_grpc.add_HealthServicer_to_server(health.HealthServicer(), server)
    return server


def _check_credential(expected: str, given: str) -> None:
    if not hmac.compare_digest(given.encode(errors="replace"), expected.encode()):
        raise PermissionDeniedError("this port is for Crosslens's own services; use the gateway's public port")
