"""Where things are, read from the environment. Every backing service has an embedded default."""

import os
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_data_path

from crosslens.errors import InvalidArgumentError
from crosslens.extras import check_extra

DEFAULT_COLLECTION = "default"
DEFAULT_HTTP_PORT = 8470
DEFAULT_GRPC_PORT = 8471
PRIVATE_PORTS = {
    "gateway": 8480,
    "index": 8481,
    "intake": 8482,
    "image": 8483,
    "text": 8484,
    "encoding": 8485,
    "ranking": 8486,
}
_IN_MEMORY = "memory://localhost"
_SHORTEST_CREDENTIAL = 16


@dataclass(frozen=True)
class Settings:
    home: Path
    ledger_url: str = field(repr=False)
    blobs_url: str
    broker_url: str = field(repr=False)
    bulk_url: str | None = field(repr=False)
    """The Redis that holds the public bulk queue, if there is one."""
    qdrant_url: str | None
    """A Qdrant server. Without one, vectors live in Qdrant Edge under the home."""
    qdrant_api_key: str | None = field(repr=False)
    credential: str = field(repr=False)
    """What inner services ask of their callers."""
    addresses: Mapping[str, str]
    """Where each service of a cluster is."""
    in_flight: int
    """How many batches of one lane may be under way."""
    searches: int
    """How many searches a gateway runs at once. In one process, more would only starve writes of the GIL."""
    roots: tuple[Path, ...]
    """The folders under which callers of the API may name paths."""
    networks: tuple[IPv4Network | IPv6Network, ...]
    """Where callers of the API may have pictures fetched from, besides the public internet."""

    @property
    def clustered(self) -> bool:
        return self.broker_url != _IN_MEMORY

    @property
    def lease_seconds(self) -> float:
        """How long claimed work may go unheard of before it is handed out again. Embedded, a restart voids leases."""
        return 15 if self.clustered else 60

    @classmethod
    def from_environment(cls) -> Settings:
        home = Path(_given("HOME") or user_data_path("crosslens", appauthor=False)).expanduser().absolute()
        broker = _url("BROKER_URL", "redis", "rediss")
        if broker and len(_given("CREDENTIAL") or "") < _SHORTEST_CREDENTIAL:
            raise InvalidArgumentError(
                "CROSSLENS_CREDENTIAL",
                f"give all services of a cluster the same secret, of {_SHORTEST_CREDENTIAL} characters or more",
            )
        ledger = _url("LEDGER_URL", "postgresql", "postgres")
        if ledger and not broker:  # Two homes would each take the other's work for abandoned.
            raise InvalidArgumentError("CROSSLENS_LEDGER_URL", "it is for a cluster, so set CROSSLENS_BROKER_URL too")
        return cls(
            home=home,
            ledger_url=f"postgresql+psycopg:{ledger.partition(':')[2]}"
            if ledger
            else f"sqlite:///{home}/ledger.sqlite",
            blobs_url=_url("BLOBS_URL", "s3", "file") or str(home / "blobs"),
            broker_url=broker or _IN_MEMORY,
            bulk_url=_url("BULK_URL", "redis", "rediss"),
            qdrant_url=_given("QDRANT_URL"),
            qdrant_api_key=_given("QDRANT_API_KEY"),
            credential=(broker and _given("CREDENTIAL")) or secrets.token_urlsafe(),
            addresses={n: _given(f"{n.upper()}_ADDRESS") or f"{n}:{port}" for n, port in PRIVATE_PORTS.items()},
            in_flight=_count("IN_FLIGHT", 8 if broker else 3),
            searches=_count("SEARCHES", 16 if broker else 2),
            roots=parse_roots((_given("ROOTS") or "").split(os.pathsep)),
            networks=parse_networks((_given("NETWORKS") or "").split(","), "CROSSLENS_NETWORKS"),
        )


def own_port(settings: Settings, service: str) -> int:
    """The port that a service of a cluster listens on."""
    port = settings.addresses[service].rpartition(":")[2]
    if not (port.isdecimal() and 0 < int(port) < 2**16):
        raise InvalidArgumentError(f"CROSSLENS_{service.upper()}_ADDRESS", "write it as host:port")
    return int(port)


def _given(name: str) -> str | None:
    return os.environ.get(f"CROSSLENS_{name}") or None


def _url(name: str, *schemes: str) -> str | None:
    """The message leaves the URL out, since it may hold a password."""
    if url := _given(name):
        if url.partition("://")[0] not in schemes:
            raise InvalidArgumentError(f"CROSSLENS_{name}", f"it has to begin with {':// or '.join(schemes)}://")
        try:
            _ = urlsplit(url).port
        except ValueError:
            raise InvalidArgumentError(f"CROSSLENS_{name}", "it is not a URL; percent-encode any password") from None
        check_extra(f"CROSSLENS_{name}", "cluster")
    return url


def _count(name: str, default: int) -> int:
    given = _given(name) or str(default)
    if not (given.isdecimal() and int(given)):
        raise InvalidArgumentError(f"CROSSLENS_{name}", f'"{given}" is not a whole number above 0')
    return int(given)


def parse_roots(folders: Iterable[str]) -> tuple[Path, ...]:
    """A root need not exist yet: it may be a disk that is mounted later. An empty name is not the current folder."""
    return tuple(Path(folder).expanduser().resolve() for folder in folders if folder)


def parse_networks(networks: Iterable[str], field: str) -> tuple[IPv4Network | IPv6Network, ...]:
    try:
        return tuple(ip_network(network.strip()) for network in networks if network.strip())
    except ValueError as error:
        raise InvalidArgumentError(field, f"{error}; give an address, or a network such as 192.168.1.0/24") from None
