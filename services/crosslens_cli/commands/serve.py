"""crosslens serve"""

import os
import sys
import threading
import time
import webbrowser
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlencode

import click

from crosslens.errors import FailedPreconditionError
from crosslens.settings import DEFAULT_GRPC_PORT, DEFAULT_HTTP_PORT, Settings, parse_networks, parse_roots
from crosslens.wiring.addresses import is_loopback
from crosslens_cli.home import Home, Host
from crosslens_cli.session import hosting
from crosslens_cli.terminal import say

if TYPE_CHECKING:
    from crosslens_cli.launcher import Embedded

_PORT = click.IntRange(0, 65535)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address. Beyond loopback, keys are needed.")
@click.option("--port", type=_PORT, default=DEFAULT_HTTP_PORT, show_default=True, help="For HTTP. 0 takes a free one.")
@click.option("--grpc-port", type=_PORT, default=DEFAULT_GRPC_PORT, show_default=True, help="For gRPC.")
@click.option("--require-keys", is_flag=True, help="Ask for API keys on loopback too, as behind a reverse proxy.")
@click.option("--tls-cert", type=_FILE, help="A PEM certificate chain, for both ports.")
@click.option("--tls-key", type=_FILE, help="Its PEM private key.")
@click.option("--root", multiple=True, metavar="DIR", help="Let the API read paths under this folder. Repeatable.")
@click.option(
    "--allow-network", multiple=True, metavar="CIDR", help="Let the API fetch from this private network. Repeatable."
)
@click.option(
    "--open", "show", metavar="COLLECTION", help="Open the web page on this collection, if there is a screen."
)
def serve(
    host: str,
    port: int,
    grpc_port: int,
    require_keys: bool,
    tls_cert: Path | None,
    tls_key: Path | None,
    root: tuple[str, ...],
    allow_network: tuple[str, ...],
    show: str | None,
) -> None:
    """Serve the web page and the APIs until Ctrl-C. Other commands use this server, and start faster for it."""
    from crosslens_gateway.access.tls import Tls
    from crosslens_gateway.listening import listen  # Other commands have no need of an HTTP server.

    if bool(tls_cert) != bool(tls_key):
        raise click.UsageError("give both --tls-cert and --tls-key, or neither")
    tls = Tls(tls_cert, tls_key) if tls_cert and tls_key else None
    settings = Settings.from_environment()
    settings = replace(
        settings,
        roots=settings.roots + parse_roots(root),
        networks=settings.networks + parse_networks(allow_network, "--allow-network"),
    )
    home = Home(settings.home)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        embedded = _become_host(stack, home, settings)
        listening = stack.enter_context(
            listen(embedded.gateway, host, port, grpc_port, require_keys=require_keys, tls=tls)
        )
        if not (tls or is_loopback(host)):
            say("Warning: without TLS, the network can read keys and results. Give --tls-cert and --tls-key.")
        home.announce(Host(embedded.addresses["gateway"], settings.credential, listening.http_url))
        embedded.warm()
        embedded.start_working()
        listening.ready.set()
        say(f"Serving {settings.home}")
        say(f"  HTTP  {listening.http_url}  (the web page; /docs has the API)")
        say(f"  gRPC  {listening.grpc_address}")
        for folder in settings.roots:
            say(f"  root  {folder}{'' if folder.is_dir() else '  (not a folder at the moment)'}")
        say("Ready. Ctrl-C stops it.")
        if show:
            _open_in_browser(f"{listening.http_url}/?{urlencode({'c': show})}")
        while True:
            time.sleep(3600)


def _open_in_browser(url: str) -> None:
    """With no screen, Linux would hand the terminal to a text browser."""
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys():
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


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
