"""Where each container's ports, volumes and neighbours are on this machine."""

import re
import socket
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from crosslens.inference.cache import cache_folder
from deploy.local import compose

LOOPBACK = "127.0.0.1"

_PLACE = re.compile(
    r"""(?P<host>[a-z][a-z0-9]*):(?P<host_port>\d+)\b
      | (?P<everywhere>0\.0\.0\.0)
      | (?<![\w/])(?P<path>(?:/\w+)+)
      | (?<![\w.])(?P<port>\d+)(?![\w.])""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Replica:
    name: str
    service: compose.Service
    ports: Mapping[int, int]
    """This machine's port for each of the container's."""
    paths: Mapping[str, Path]


class Layout:
    def __init__(self, folder: Path, variables: Mapping[str, str]) -> None:
        self._folder, self._variables = folder, variables
        self._reservations: list[socket.socket] = []
        self.replicas: dict[str, Replica] = {}

    def add(self, service: compose.Service, fixed_ports: Mapping[int, int]) -> Replica:
        """The first replica has the service's name, and the next is `name-2`."""
        earlier = len(self._replicas_of(service.name))
        name = f"{service.name}-{earlier + 1}" if earlier else service.name
        ports = {port: (not earlier and fixed_ports.get(port)) or self._free_port() for port in service.ports}
        self.replicas[name] = Replica(name, service, ports, self.paths(service, name))
        return self.replicas[name]

    def paths(self, service: compose.Service, replica: str) -> dict[str, Path]:
        return {target: self._volume(source, replica) for target, source in service.mounts.items()}

    def translate(self, text: str, replica: Replica) -> str:
        """Variables are filled in last, so that nothing in a secret is taken for a port."""
        return compose.interpolate(_PLACE.sub(lambda found: self._place(found, replica), text), self._variables)

    def environment(self, replica: Replica) -> dict[str, str]:
        """It lacks the variables that name a service which is left out."""
        environment = {}
        for name, text in replica.service.environment.items():
            if text is None:
                if name in self._variables:
                    environment[name] = self._variables[name]
            elif all(self._replicas_of(found["host"]) for found in _PLACE.finditer(text) if found["host"]):
                environment[name] = self.translate(text, replica)
        return environment

    def close(self) -> None:
        while self._reservations:
            self._reservations.pop().close()

    def _place(self, found: re.Match[str], replica: Replica) -> str:
        if host := found["host"]:
            targets = [replica] if host == replica.service.name else self._replicas_of(host)
            addresses = [f"{LOOPBACK}:{each.ports[int(found['host_port'])]}" for each in targets]
            return addresses[0] if len(addresses) == 1 else f"ipv4:{','.join(addresses)}"
        if found["everywhere"]:
            return LOOPBACK
        if found["path"]:
            return str(replica.paths.get(found["path"], found[0]))
        return str(replica.ports.get(int(found["port"]), found[0]))

    def _replicas_of(self, service: str) -> list[Replica]:
        return [each for each in self.replicas.values() if each.service.name == service]

    def _volume(self, source: str, replica: str) -> Path:
        if source == "models":
            return cache_folder()  # The user's own, which saves a download.
        if source.startswith(("$", ".", "/")):
            return compose.FILE.parent / Path(compose.interpolate(source, self._variables)).expanduser()
        path = self._folder / "volumes" / source if source else self._folder / "homes" / replica
        if not path.exists():
            path.unlink(missing_ok=True)  # A link to a temporary folder that has been cleared away.
            path.mkdir(0o700, parents=True)
        return path

    def _free_port(self) -> int:
        """On Linux, a socket that is bound and does not listen lets a server have its port, and keeps others off it."""
        reservation = socket.socket()
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind((LOOPBACK, 0))
        port: int = reservation.getsockname()[1]
        if sys.platform == "linux":
            self._reservations.append(reservation)
        else:
            reservation.close()
        return port
