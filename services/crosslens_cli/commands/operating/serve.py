"""crosslens serve"""

import os
import sys
import threading
import time
import webbrowser
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

import click

from crosslens.errors import FailedPreconditionError
from crosslens.settings import Settings
from crosslens.wiring.rpc.addresses import is_loopback
from crosslens_cli.commands.operating import serving
from crosslens_cli.home import Home, Host
from crosslens_cli.session import hosting
from crosslens_cli.terminal import say

if TYPE_CHECKING:
    from crosslens_cli.launcher import Launcher


@click.command()
@serving.options
@click.option(
    "--open", "show", metavar="COLLECTION", help="Open the web page on this collection, if there is a screen."
)
def serve(show: str | None, **given: Any) -> None:
    """Serve the web page and the APIs until Ctrl-C. Other commands use this server, and start faster for it."""
    wanted = serving.Serving(**given)
    settings = wanted.settings()
    if settings.clustered:
        raise click.UsageError("CROSSLENS_BROKER_URL is set, so start each service with: crosslens service NAME")
    home = Home(settings.home)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        embedded = _become_host(stack, home, settings)
        embedded.observe("crosslens", wanted.host, wanted.metrics_port)
        listening = stack.enter_context(wanted.listen(embedded))
        if not (wanted.tls_cert or is_loopback(wanted.host)):
            say("Warning: without TLS, the network can read keys and results. Give --tls-cert and --tls-key.")
        home.announce(Host(embedded.address, settings.credential, listening.http_url))
        embedded.warm()
        embedded.start_working()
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


def _become_host(stack: ExitStack, home: Home, settings: Settings) -> Launcher:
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
