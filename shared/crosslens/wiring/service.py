"""What the launcher knows of a service."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import grpc

from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens.settings import Settings
from crosslens.telemetry.readings import Reading
from crosslens.wiring.pipeline import Pipeline
from crosslens.wiring.queues import Queues
from crosslens.wiring.rpc.peers import Peers
from crosslens.wiring.storage.blobs import Blobs
from crosslens.wiring.storage.shelves import Shelf

type Tasks = Mapping[str, Callable[..., None]]


@dataclass(frozen=True)
class Context:
    """Everything a service may reach outside itself."""

    settings: Settings
    peers: Peers
    queues: Queues
    blobs: Blobs
    shelf: Shelf

    @property
    def pipeline(self) -> Pipeline:
        return Pipeline(self.queues, self.shelf, self.peers.ledger, self.settings.lease_seconds)


class Service(ABC):
    def __init__(self, context: Context) -> None:
        self.context = context

    @abstractmethod
    def register(self, server: grpc.Server) -> None:
        """Add the service's servicers to a server."""

    def tasks(self) -> Tasks:
        """The Celery tasks that it runs, by name."""
        return {}

    def obstacle(self) -> str:
        """Why it cannot answer calls at the moment, if it cannot."""
        return ""

    def readings(self) -> Iterable[Reading]:
        return ()

    def warm(self, settings: CollectionSettings) -> None:  # noqa: B027
        """Load now what the first request to such a collection would otherwise wait for."""

    def start_working(self) -> None:  # noqa: B027
        """Called just before its tasks are first consumed."""

    def stop_working(self) -> None:  # noqa: B027
        """Make running tasks end soon. The ledger keeps what they leave."""

    def close(self) -> None:  # noqa: B027
        """Called once no request or task is running."""
