"""The public ports."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import uvicorn
from grpc_reflection.v1alpha import reflection

from crosslens.errors import FailedPreconditionError
from crosslens.wiring.rpc.addresses import host_and_port, is_loopback
from crosslens.wiring.rpc.servers import new_public_server
from crosslens_gateway.access.gate import Gate
from crosslens_gateway.access.tls import Tls
from crosslens_gateway.http.app import create_app
from crosslens_gateway.http.routes import SERVICES
from crosslens_gateway.service import GatewayService, add_servicers

_HEADER_BYTES = 64 * 1024


@dataclass(frozen=True)
class Listening:
    http_url: str
    grpc_address: str


@contextmanager
def listen(
    gateway: GatewayService,
    host: str,
    http_port: int,
    grpc_port: int,
    obstacle: Callable[[], str],
    *,
    require_keys: bool = False,
    tls: Tls | None = None,
) -> Iterator[Listening]:
    """Port 0 takes any free port. Beyond loopback, keys are always required."""
    gate = Gate(gateway.keyring, keys_required=require_keys or not is_loopback(host))
    # A cluster's first key is made through its running gateway.
    if gate.keys_required and not (gateway.context.settings.clustered or gateway.keyring.all()):
        why = "--require-keys is given" if require_keys else f'"{host}" is not loopback'
        raise FailedPreconditionError(
            f"{why}, so every call needs an API key, and there is none. Make one: crosslens keys create NAME"
        )
    servicers, grace = gateway.public_servicers(), 10 if gateway.context.settings.clustered else 2
    with _bind(host, http_port, "--port") as http_socket:
        _bind(host, grpc_port, "--grpc-port").close()  # gRPC's own error does not give the cause.
        rpc = new_public_server(gate.admit, obstacle)
        add_servicers(servicers, rpc)
        described = [*(service.full_name for service in SERVICES), "grpc.health.v1.Health", reflection.SERVICE_NAME]
        reflection.enable_server_reflection(described, rpc)
        address = host_and_port(host, grpc_port)
        grpc_port = rpc.add_secure_port(address, tls.for_grpc()) if tls else rpc.add_insecure_port(address)
        listening = Listening(
            f"{'https' if tls else 'http'}://{host_and_port(host, http_socket.getsockname()[1])}",
            f"{'grpcs://' if tls else ''}{host_and_port(host, grpc_port)}",
        )
        options = uvicorn.Config(
            create_app(servicers, gate, grpc_port, obstacle),
            # httptools is faster, but keeps a stranger's headers whatever their size.
            http="h11" if gate.keys_required else "auto",
            h11_max_incomplete_event_size=_HEADER_BYTES,
            ssl_certfile=tls.certificate if tls else None,
            ssl_keyfile=tls.key if tls else None,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=grace,
        )
        http = uvicorn.Server(options)
        thread = threading.Thread(target=http.run, args=([http_socket],), name="http")
        rpc.start()
        thread.start()
        try:
            yield listening
        finally:
            http.should_exit = True
            rpc.stop(grace).wait()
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
