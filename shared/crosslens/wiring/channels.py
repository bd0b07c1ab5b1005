"""gRPC channels whose calls carry a credential and raise Crosslens's own errors."""

from collections.abc import Callable
from typing import Any, cast

import grpc

from crosslens.errors import UnavailableError
from crosslens.wiring.statuses import to_error

CREDENTIAL_HEADER = "authorization"


class _Channel:
    """Offers what generated stubs ask of a channel. It costs less per call than a client interceptor."""

    def __init__(self, address: str, credential: str | None, tls: grpc.ChannelCredentials | None) -> None:
        options = {
            "grpc.max_receive_message_length": -1,
            "grpc.enable_http_proxy": 0,
            "grpc.max_reconnect_backoff_ms": 1000,
        }
        self._address = address
        listed = list(options.items())
        self._channel = grpc.secure_channel(address, tls, listed) if tls else grpc.insecure_channel(address, listed)
        self._metadata = ((CREDENTIAL_HEADER, f"Bearer {credential}"),) if credential else ()

    def unary_unary(self, method: str, **options: Any) -> Callable[..., Any]:
        send: Callable[..., Any] = self._channel.unary_unary(method, **options)

        def call(request: Any, timeout: float | None = None) -> Any:
            try:
                return send(request, timeout=timeout, metadata=self._metadata)
            except grpc.RpcError as failure:
                if failure.code() is grpc.StatusCode.UNAVAILABLE:
                    cause = failure.details() or ""
                    if "Failed parsing HTTP/2" in cause:
                        cause = "it is not a gRPC port. Write an HTTP address with http:// before it"
                    raise UnavailableError(f"no answer from {self._address}: {cause}") from None
                raise to_error(failure) from None

        return call

    def close(self) -> None:
        self._channel.close()


def connect(address: str, credential: str | None = None, tls: grpc.ChannelCredentials | None = None) -> grpc.Channel:
    return cast("grpc.Channel", _Channel(address, credential, tls))
