"""gRPC channels whose calls carry a credential and raise Crosslens's own errors."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, cast

import grpc

from crosslens.errors import UnavailableError
from crosslens.telemetry.work import headers_to_pass, seconds_left
from crosslens.wiring.rpc.statuses import to_error

logger = logging.getLogger(__name__)

CREDENTIAL_HEADER = "authorization"
_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    ("grpc.enable_http_proxy", 0),
    ("grpc.max_reconnect_backoff_ms", 1000),
]


class _Channel:
    """Offers what generated stubs ask of a channel. It costs less per call than a client interceptor."""

    def __init__(
        self, channel: grpc.Channel, credential: str | None, explain: Callable[[grpc.RpcError], Exception]
    ) -> None:
        self._channel, self._explain = channel, explain
        self._metadata = ((CREDENTIAL_HEADER, f"Bearer {credential}"),) if credential else ()

    def unary_unary(self, method: str, **options: Any) -> Callable[..., Any]:
        send: Callable[..., Any] = self._channel.unary_unary(method, **options)

        def call(request: Any, timeout: float | None = None) -> Any:
            try:
                return send(request, timeout or seconds_left(), (*self._metadata, *headers_to_pass().items()))
            except grpc.RpcError as failure:
                raise self._explain(failure) from None

        return call

    def stream_stream(self, method: str, **options: Any) -> Callable[..., Any]:
        send: Callable[..., Any] = self._channel.stream_stream(method, **options)

        def call(requests: Iterator[Any]) -> Iterator[Any]:
            try:
                yield from send(requests, metadata=self._metadata)
            except grpc.RpcError as failure:
                raise self._explain(failure) from None

        return call

    def close(self) -> None:
        self._channel.close()


def connect(address: str, credential: str | None = None, tls: grpc.ChannelCredentials | None = None) -> grpc.Channel:
    """A client's channel to a gateway."""

    def unanswered(cause: str) -> str:
        if "Failed parsing HTTP/2" in cause:
            cause = "it is not a gRPC port. Write an HTTP address with http:// before it"
        return f"no answer from {address}: {cause}"

    channel = grpc.secure_channel(address, tls, _OPTIONS) if tls else grpc.insecure_channel(address, _OPTIONS)
    return cast("grpc.Channel", _Channel(channel, credential, partial(to_error, unanswered=unanswered)))


def connect_service(name: str, address: str, credential: str, options: Sequence[tuple[str, Any]]) -> grpc.Channel:
    """Errors may reach the public, so only the log has the service's address."""

    def unanswered(cause: str) -> str:
        logger.debug("no answer from %s: %s", address, cause)
        return f"the {name} service is not answering"

    def explain(failure: grpc.RpcError) -> Exception:
        if failure.code() is grpc.StatusCode.UNAUTHENTICATED:  # That is no fault of the caller or the item.
            return UnavailableError(f"the {name} service has another CROSSLENS_CREDENTIAL")
        return to_error(failure, unanswered)

    return cast("grpc.Channel", _Channel(grpc.insecure_channel(address, [*_OPTIONS, *options]), credential, explain))
