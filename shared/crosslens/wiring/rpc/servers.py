"""gRPC servers, with the one interceptor that checks credentials and maps errors to status codes."""

import hmac
import logging
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2_grpc
from grpc_health.v1.health_pb2 import HealthCheckResponse
from grpc_status import rpc_status

from crosslens import limits
from crosslens.errors import CrosslensError, UnauthenticatedError
from crosslens.settings import Settings
from crosslens.telemetry.work import REQUEST_ID, Kind, working
from crosslens.wiring.rpc.channels import CREDENTIAL_HEADER
from crosslens.wiring.rpc.statuses import to_status

logger = logging.getLogger(__name__)

_THREADS = 32
_NO_DEADLINE_SECONDS = 1e6
_IN_A_CLUSTER = [
    ("grpc.http2.min_ping_interval_without_data_ms", 1000),
    # Callers look a name up again only when a connection ends, and would otherwise never find a new replica.
    ("grpc.max_connection_age_ms", 60_000),
]

type Admit = Callable[[str], object]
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


class _Health(health.HealthServicer):
    def __init__(self, obstacle: Callable[[], str]) -> None:
        super().__init__()
        self._obstacle = obstacle

    def Check(self, request: object, context: object) -> HealthCheckResponse:
        return HealthCheckResponse(status="NOT_SERVING" if self._obstacle() else "SERVING")


class _Interceptor(grpc.ServerInterceptor):
    def __init__(self, kind: Kind, admit: Admit) -> None:
        self._kind, self._admit = kind, admit

    def intercept_service(self, continuation: Callable[..., Any], details: grpc.HandlerCallDetails) -> Any:
        handler = continuation(details)
        if handler is None:
            return None
        # A handler of a stream reads only what it asks for, so in these two a stranger's request stays unread.
        if details.method == "/grpc.health.v1.Health/Check":
            return grpc.stream_unary_rpc_method_handler(
                handler.unary_unary, response_serializer=handler.response_serializer
            )
        headers = dict(details.invocation_metadata)
        answering = partial(self._answering, details.method, headers)
        admit = partial(self._admit, str(headers.get(CREDENTIAL_HEADER, "")))
        try:
            with only_crosslens_errors(details.method):
                caller = admit()
        except CrosslensError as error:
            return grpc.stream_unary_rpc_method_handler(partial(_refuse, answering, error))
        if not details.method.startswith("/crosslens."):
            return handler

        def handle(request: Any, context: grpc.ServicerContext) -> Any:
            with answering(context):
                return handler.unary_unary(request, context if caller is None else caller)

        def handle_stream(requests: Iterator[Any], context: grpc.ServicerContext) -> Iterator[Any]:
            with answering(context):
                yield from handler.stream_stream(_admitted(requests, admit), context if caller is None else caller)

        codecs = handler.request_deserializer, handler.response_serializer
        if handler.stream_stream:
            return grpc.stream_stream_rpc_method_handler(handle_stream, *codecs)
        return grpc.unary_unary_rpc_method_handler(handle, *codecs)

    @contextmanager
    def _answering(self, method: str, headers: Mapping[str, Any], context: grpc.ServicerContext) -> Iterator[None]:
        try:
            with working(self._kind, method.rpartition(".")[2], headers) as work, only_crosslens_errors(method):
                work.is_wanted = context.is_active
                if (left := context.time_remaining()) < _NO_DEADLINE_SECONDS:
                    work.deadline = time.monotonic() + left
                if self._kind != "inner":
                    context.set_trailing_metadata(((REQUEST_ID, work.request_id),))
                yield
        except CrosslensError as error:
            status = rpc_status.to_status(to_status(error))
            context.set_trailing_metadata((*status.trailing_metadata, (REQUEST_ID, work.request_id)))
            context.abort(status.code, status.details)


def _refuse(answering: Callable[..., Any], error: CrosslensError, _unread: object, context: object) -> None:
    with answering(context):
        raise error


def _admitted(requests: Iterator[Any], admit: Callable[[], object]) -> Iterator[Any]:
    """A stream ends when its key is deleted, and each of its messages counts as a call."""
    with suppress(grpc.RpcError):  # The caller has hung up.
        for request in requests:
            admit()
            yield request


def new_server(name: str, settings: Settings, obstacle: Callable[[], str]) -> grpc.Server:
    """A server for an inner service, whose callers all share one credential."""
    admit = partial(_check_credential, f"Bearer {settings.credential}")
    options = [("grpc.max_receive_message_length", -1), *(_IN_A_CLUSTER if settings.clustered else [])]
    threads = limits.OPEN_CALLS if name == "gateway" else max(_THREADS, 2 * settings.searches)
    return _server(ThreadPoolExecutor(threads, name), _Interceptor("inner", admit), options, obstacle)


def new_public_server(admit: Admit, obstacle: Callable[[], str]) -> grpc.Server:
    """It has a thread for each call that it takes, so that writes which wait hold up no search."""
    options = [("grpc.max_receive_message_length", limits.REQUEST_BYTES)]
    pool = ThreadPoolExecutor(limits.OPEN_CALLS, "public")
    return _server(pool, _Interceptor("grpc", admit), options, obstacle, limits.OPEN_CALLS)


def _server(
    pool: ThreadPoolExecutor,
    interceptor: _Interceptor,
    options: list[tuple[str, int]],
    obstacle: Callable[[], str],
    most_calls: int | None = None,
) -> grpc.Server:
    """It has health checks, and no port yet."""
    server = grpc.server(pool, None, [interceptor], [*options, ("grpc.so_reuseport", 0)], most_calls)
    health_pb2_grpc.add_HealthServicer_to_server(_Health(obstacle), server)
    return server


def _check_credential(expected: str, given: str) -> None:
    if not hmac.compare_digest(given.encode(errors="replace"), expected.encode()):
        raise UnauthenticatedError("this port takes only CROSSLENS_CREDENTIAL; API keys are for the public ports")
