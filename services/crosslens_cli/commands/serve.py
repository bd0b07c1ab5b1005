"""crosslens serve"""

import time
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

import click

from crosslens.errors import FailedPreconditionError
from crosslens.settings import DEFAULT_GRPC_PORT, DEFAULT_HTTP_PORT, Settings
from crosslens_cli.home import Home, Host
from crosslens_cli.session import hosting
from crosslens_cli.terminal import say

if TYPE_CHECKING:
    from crosslens_cli.launcher import Embedded

_PORT = click.IntRange(0, 65535)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=_PORT, default=DEFAULT_HTTP_PORT, show_default=True, help="For HTTP. 0 takes a free one.")
@click.option("--grpc-port", type=_PORT, default=DEFAULT_GRPC_PORT, show_default=True, help="For gRPC.")
def serve(host: str, port: int, grpc_port: int) -> None:
    """Serve the HTTP and gRPC APIs until Ctrl-C. Other commands use this server, and start faster for it."""
    from crosslens_gateway.listening import listen  # Other commands have no need of an HTTP server.

    settings = Settings.from_environment()
    home = Home(settings.home)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        embedded = _become_host(stack, home, settings)
        listening = stack.enter_context(listen(embedded.gateway, host, port, grpc_port))
        home.announce(Host(embedded.addresses["gateway"], settings.credential, listening.http_url))
        embedded.warm()
        embedded.start_working()
        listening.ready.set()
        say(f"Serving {settings.home}")
        say(f"  HTTP  {listening.http_url}  (try it at {listening.http_url}/docs)")
        say(f"  gRPC  {listening.grpc_address}")
        say("Ready. Ctrl-C stops it.")
        while True:
            time.sleep(3600)


def _become_host(stack: ExitStack, home: Home, settings: Settings) -> "Embedded":
    told = False
    while True:
        with home.door:
            if home.try_to_own():
                return stack.enter_context(hosting(home, settings))
            if url := home.host().public_url:
                raise FailedPreconditionError(f"{settings.home} is being served already, at {url}")
        if not told:
            say("Waiting for another crosslens command on this home to finish.")
            told = True
        time.sleep(0.2)
