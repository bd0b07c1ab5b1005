"""Where things are, read from the environment. Every backing service has an embedded default."""

import os
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path

from platformdirs import user_data_path

from crosslens.errors import InvalidArgumentError

DEFAULT_COLLECTION = "default"
DEFAULT_HTTP_PORT = 8470
DEFAULT_GRPC_PORT = 8471


@dataclass(frozen=True)
class Settings:
    home: Path
    qdrant_url: str | None = None
    """A Qdrant server. Without one, vectors live in Qdrant Edge under the home."""
    qdrant_api_key: str | None = field(default=None, repr=False)
    broker_url: str = "memory://localhost"
    credential: str = field(default_factory=secrets.token_urlsafe, repr=False)
    """What inner services ask of their callers."""
    lease_seconds: float = 60
    """How long claimed work may go unheard of before it is handed out again."""
    roots: tuple[Path, ...] = ()
    """The folders under which callers of the API may name paths."""
    networks: tuple[IPv4Network | IPv6Network, ...] = ()
    """Where callers of the API may have pictures fetched from, besides the public internet."""

    @property
    def ledger_url(self) -> str:
        return f"sqlite:///{self.home / 'ledger.sqlite'}"

    @property
    def blobs_url(self) -> str:
        return str(self.home / "blobs")

    @classmethod
    def from_environment(cls) -> "Settings":
        home = os.environ.get("CROSSLENS_HOME") or user_data_path("crosslens", appauthor=False)
        return cls(
            home=Path(home).expanduser().absolute(),
            qdrant_url=os.environ.get("CROSSLENS_QDRANT_URL"),
            qdrant_api_key=os.environ.get("CROSSLENS_QDRANT_API_KEY"),
            roots=parse_roots(os.environ.get("CROSSLENS_ROOTS", "").split(os.pathsep)),
            networks=parse_networks(os.environ.get("CROSSLENS_NETWORKS", "").split(","), "CROSSLENS_NETWORKS"),
        )


def parse_roots(folders: Iterable[str]) -> tuple[Path, ...]:
    """A root need not exist yet: it may be a disk that is mounted later. An empty name is not the current folder."""
    return tuple(Path(folder).expanduser().resolve() for folder in folders if folder)


def parse_networks(networks: Iterable[str], field: str) -> tuple[IPv4Network | IPv6Network, ...]:
    try:
        return tuple(ip_network(network.strip()) for network in networks if network.strip())
    except ValueError as error:
        raise InvalidArgumentError(field, f"{error}; give an address, or a network such as 192.168.1.0/24") from None
