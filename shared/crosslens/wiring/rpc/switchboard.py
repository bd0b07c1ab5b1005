"""Calls between services that share a process. It is their gRPC server and their channel, with no socket between."""

from collections.abc import Callable, Mapping
from typing import Any

from crosslens.errors import UnavailableError
from crosslens.telemetry.work import current, headers_to_pass, working
from crosslens.wiring.rpc.servers import only_crosslens_errors


class Switchboard:
    """Each side gets its own copy of a message, as it would over a network."""

    def __init__(self) -> None:
        self._handlers: dict[str, Any] = {}

    def add_generic_rpc_handlers(self, handlers: object) -> None:
        """Generated code registers the same handlers by name too."""

    def add_registered_method_handlers(self, service: str, handlers: Mapping[str, Any]) -> None:
        self._handlers |= {f"/{service}/{name}": handler.unary_unary for name, handler in handlers.items()}

    def unary_unary(self, method: str, **_options: object) -> Callable[..., Any]:
        name = method.rpartition(".")[2]

        def call(request: Any) -> Any:
            if not (handle := self._handlers.get(method)):
                raise UnavailableError("the services are stopping")
            caller = current()
            with working("inner", name, headers_to_pass()) as work, only_crosslens_errors(method):
                work.is_wanted = lambda: bool(self._handlers) and (caller is None or caller.is_wanted())
                return _copy(handle(_copy(request), None))

        return call

    def close(self) -> None:
        self._handlers = {}


def _copy(message: Any) -> Any:
    copy = type(message)()
    copy.CopyFrom(message)
    return copy
