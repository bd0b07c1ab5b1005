"""gRPC servers, with the one interceptor that checks credentials and maps errors to status codes."""

import hmac
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2_grpc
from grpc_status import rpc_status

from crosslens.errors import CrosslensError, PermissionDeniedError
from crosslens.wiring.channels import CREDENTIAL_HEADER
from crosslens.wiring.statuses import to_status

logger = logging.getLogger(__name__)

_THREADS = 32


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
    def __init__(self, credential: str | None) -> None:
        self._expected = f"Bearer {credential}".encode() if credential else None

    def intercept_service(self, continuation: Callable[..., Any], details: grpc.HandlerCallDetails) -> Any:
        handler = continuation(details)
        if handler is None or not details.method.startswith("/crosslens."):
            return handler

        def handle(request: Any, context: grpc.ServicerContext) -> Any:
            try:
                with only_crosslens_errors(details.method):
                    self._check(details)
                    return handler.unary_unary(request, context)
            except CrosslensError as error:
                context.abort_with_status(rpc_status.to_status(to_status(error)))

        return grpc.unary_unary_rpc_method_handler(handle, handler.request_deserializer, handler.response_serializer)

    def _check(self, details: grpc.HandlerCallDetails) -> None:
        given = str(dict(details.invocation_metadata).get(CREDENTIAL_HEADER, ""))
        if self._expected and not hmac.compare_digest(given.encode(), self._expected):
            raise PermissionDeniedError("this port is for Crosslens's own services; use the gateway's public port")


def new_server(name: str, credential: str | None, largest_request: int = -1) -> grpc.Server:
    """A server with health checks, and no port yet."""
    server = grpc.server(
        ThreadPoolExecutor(_THREADS, thread_name_prefix=name),
        interceptors=[_Interceptor(credential)],
        options=[("grpc.max_receive_message_length", largest_request), ("grpc.so_reuseport", 0)],
    )
    health_pb2_grpc.add_HealthServicer_to_server(health.HealthServicer(), server)
    return server
