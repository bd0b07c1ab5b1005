"""Gives a command its gateway: a remote one, its cluster's, that of the home's host, or its own."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING

from crosslens.client import Client
from crosslens.settings import Settings, own_port
from crosslens_cli.arguments.options import for_server
from crosslens_cli.home import Home, Host
from crosslens_cli.terminal import say

if TYPE_CHECKING:
    from crosslens_cli.launcher import Launcher


@dataclass(frozen=True)
class Session:
    client: Client
    embedded: Launcher | None = None
    """The services, if this command runs them."""

    def start_working(self) -> None:
        if self.embedded:
            self.embedded.start_working()


@contextmanager
def open_session(server: str | None, *, at_index: bool = False) -> Iterator[Session]:
    """`at_index` is for work on files: in a cluster, the session is then with the index on this machine."""
    if server:
        with Client(server, key=for_server("key"), ca_file=for_server("ca_file")) as client:
            yield Session(client)
        return
    settings = Settings.from_environment()
    if settings.clustered:
        address = f"127.0.0.1:{own_port(settings, 'index')}" if at_index else settings.addresses["gateway"]
        with Client(address, key=settings.credential) as client:
            yield Session(client)
        return
    home = Home(settings.home)
    with ExitStack() as stack:
        with home.door:
            embedded = stack.enter_context(hosting(home, settings)) if home.try_to_own() else None
            if embedded is None:
                stack.enter_context(home.visit())
            host = home.host()
        with Client(host.address, key=host.credential) as client:
            yield Session(client, embedded)


@contextmanager
def hosting(home: Home, settings: Settings) -> Iterator[Launcher]:
    """Run the services of a home that this process owns. Enter it while holding the door."""
    from crosslens_cli.launcher import Launcher  # A guest starts in a fraction of the time without it.

    with ExitStack() as stack:
        stack.callback(home.release)
        embedded = Launcher(settings)
        stack.callback(embedded.stop)
        embedded.open()
        home.announce(Host(embedded.address, settings.credential))
        interrupted = False
        try:
            yield embedded
        except KeyboardInterrupt:
            interrupted = True
            raise
        finally:
            with home.door if interrupted else _after_the_last_guest(home, embedded):
                stack.close()


@contextmanager
def _after_the_last_guest(home: Home, embedded: Launcher) -> Iterator[None]:
    """Holds the door, so that no guest arrives between the last one's leaving and the stop."""
    for wait in count():
        with home.door:
            if not home.has_guests():
                yield
                return
        embedded.start_working()
        if wait == 20:
            say("Done. Still serving another crosslens command; Ctrl-C hands over to it.")
        time.sleep(0.1)
