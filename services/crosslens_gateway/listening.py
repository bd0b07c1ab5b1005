"""The public ports."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import uvicorn
from grpc_reflection.v1alpha import reflection

from crosslens import limits
from crosslens.errors import FailedPreconditionError, InvalidArgumentError
from crosslens.wiring.addresses import host_and_port, is_loopback
from crosslens.wiring.servers import new_server
from crosslens_gateway.http.app import create_app
from crosslens_gateway.http.routes import SERVICES
from crosslens_gateway.service import GatewayService


@dataclass(frozen=True)
class Listening:
    http_url: str
    grpc_address: str
    ready: threading.Event = field(default_factory=threading.Event)
    """`/readyz` answers 200 once this is set."""


@contextmanager
def listen(gateway: GatewayService, host: str, http_port: int, grpc_port: int) -> Iterator[Listening]:
    """Port 0 takes any free port."""
    if not is_loopback(host):
        raise InvalidArgumentError("--host", f'Crosslens listens only on this machine, and "{host}" is not loopback')
    with _bind(host, http_port, "--port") as http_socket:
        _bind(host, grpc_port, "--grpc-port").close()  # gRPC's own error does not give the cause.
        rpc = new_server("public", credential=None, largest_request=limits.REQUEST_BYTES)
        gateway.register(rpc)
        described = [*(service.full_name for service in SERVICES), "grpc.health.v1.Health", reflection.SERVICE_NAME]
        reflection.enable_server_reflection(described, rpc)
        grpc_port = rpc.add_insecure_port(host_and_port(host, grpc_port))
        listening = Listening(
            f"http://{host_and_port(host, http_socket.getsockname()[1])}", host_and_port(host, grpc_port)
        )
        app = create_app(gateway.servicers, grpc_port, listening.ready.is_set)
        options = uvicorn.Config(app, lifespan="off", ws="none", log_config=None, timeout_graceful_shutdown=2)
        http = uvicorn.Server(options)
        thread = threading.Thread(target=http.run, args=([http_socket],), name="http")
        rpc.start()
        thread.start()
        try:
            yield listening
        finally:
            http.should_exit = True
            rpc.stop(grace=2).wait()
            thread.join()


def _bind(host: str, port: int, option: str) -> socket.socket:
    try:
        bound = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise FailedPreconditionError(
            f"cannot listen on port {port}: {error.strerror}. Pick another with {option}"
        ) from None
    # asyncio turns off Nagle's algorithm only on sockets that it opened itself. With it, a reply waits 40 ms.
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return bound
