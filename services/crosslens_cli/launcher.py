"""Runs services in this process: all seven, or one of a cluster."""

import ctypes
import gc
import os
import platform
import sys
import threading
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

import grpc

from crosslens.errors import FailedPreconditionError
from crosslens.extras import check_extra
from crosslens.inference.models import DEFAULT_MODEL, find_model
from crosslens.inference.towers import prepare
from crosslens.internal.v1.ledger_pb2 import GetSettingsRequest
from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens.settings import PRIVATE_PORTS, Settings
from crosslens.signals.stored import default_signals, signal_at
from crosslens.telemetry.readings import Reading
from crosslens.wiring.queues import Queues
from crosslens.wiring.rpc.peers import Peers
from crosslens.wiring.rpc.servers import new_server
from crosslens.wiring.rpc.switchboard import Switchboard
from crosslens.wiring.service import Context, Service
from crosslens.wiring.storage.blobs import open_blobs
from crosslens.wiring.storage.shelves import BlobShelf, MemoryShelf
from crosslens_cli.worker import Worker

if TYPE_CHECKING:
    from crosslens_gateway.service import GatewayService


class Launcher:
    """Answers requests once it is open. Queued work is done only after `start_working`."""

    def __init__(self, settings: Settings, name: str = "gateway", place: str = "127.0.0.1:0") -> None:
        """The named service gets a private port at `place`. Embedded, the others run beside it and need none."""
        # A search changes threads dozens of times, and each time may wait this long for bulk work to free the GIL.
        sys.setswitchinterval(0.001)
        gc.set_threshold(20_000)  # One search makes more objects than the default allows between collections.
        _keep_freed_memory()
        self._phase = "it is starting"
        self._name, self._server = name, new_server(name, settings, self.obstacle)
        self.address = self._bind(place)
        self._board: Any = None if settings.clustered else Switchboard()
        peers = (
            Peers(dict.fromkeys(PRIVATE_PORTS, cast("grpc.Channel", self._board)))
            if self._board
            else Peers.of_cluster(settings)
        )
        blobs = open_blobs(settings.blobs_url)
        shelf = MemoryShelf() if self._board else BlobShelf(blobs)
        self.context = Context(settings, peers, Queues(settings), blobs, shelf)
        self.services: dict[str, Service] = {}
        self._worker: Worker | None = None
        self._lock = threading.Lock()

    @property
    def gateway(self) -> GatewayService:
        return cast("GatewayService", self.services["gateway"])

    def open(self) -> None:
        """It may be called again after an UnavailableError. Only the services that run here are imported."""
        for name in PRIVATE_PORTS if self._board else [self._name]:
            service = getattr(import_module(f"crosslens_{name}.service"), f"{name.title()}Service")(self.context)
            service.register(self._server if name == self._name else self._board)
            self.services[name] = service
        self._server.start()

    def observe(self, name: str, host: str, metrics_port: int | None) -> None:
        """Start the metrics and the traces, as far as they are asked for."""
        if metrics_port:
            check_extra("--metrics-port", "cluster")
            from crosslens.telemetry.metrics import serve_metrics

            serve_metrics(host, metrics_port, self._readings, self.obstacle)
        if os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT") or os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"):
            check_extra("OTEL_EXPORTER_OTLP_ENDPOINT", "cluster")
            from crosslens.telemetry.traces import start_tracing

            start_tracing(name)

    def obstacle(self) -> str:
        """Why the process is not ready, if it is not."""
        return self._phase or "; ".join(filter(None, (service.obstacle() for service in self.services.values())))

    def prepare(self, collection: str) -> None:
        """Download and convert a collection's model, unless that has been done."""
        settings = self.context.peers.ledger.GetSettings(GetSettingsRequest(collection=collection))
        if any(signal_at(each).of_model for each in (*settings.signals.values(), *settings.coming.values())):
            prepare(find_model(settings.model))

    def warm(self) -> None:
        """Load the default model and signals. A collection with others loads them at its first use."""
        settings = CollectionSettings(model=DEFAULT_MODEL, signals=default_signals())
        self._phase = "the models are still loading"
        if {"image", "text"} & self.services.keys():
            prepare(find_model(DEFAULT_MODEL))
        for service in self.services.values():
            service.warm(settings)
        gc.freeze()  # What was loaded stays, and the collector need not walk it during searches.

    def start_working(self) -> None:
        with self._lock:
            if self._worker is None:
                for service in self.services.values():
                    service.start_working()
                tasks = {name: task for service in self.services.values() for name, task in service.tasks().items()}
                self._worker = Worker(self.context.queues, tasks)
                self._phase = ""

    def stop(self, grace: float | None = None) -> None:
        """Calls that are under way have `grace` seconds to end."""
        self._phase = "it is stopping"
        if self._worker:
            self._worker.stop(self._hurry)
        self._server.stop(grace).wait()
        self.context.peers.close()
        for service in self.services.values():
            service.close()

    def _hurry(self) -> None:
        for service in self.services.values():
            service.stop_working()

    def _bind(self, place: str) -> str:
        try:
            return f"{place.rpartition(':')[0]}:{self._server.add_insecure_port(place)}"
        except RuntimeError:
            raise FailedPreconditionError(
                f"cannot listen on {place}; if another process does, change CROSSLENS_{self._name.upper()}_ADDRESS"
            ) from None

    def _readings(self) -> Iterator[Reading]:
        for service in list(self.services.values()):
            yield from service.readings()


def _keep_freed_memory() -> None:
    """glibc would give each batch's buffers back to the system, and fault them in again for the next."""
    if platform.libc_ver()[0] == "glibc":
        trim_above, map_above, most_arenas = -1, -3, -8
        for option, value in (trim_above, 64 << 20), (map_above, 32 << 20), (most_arenas, 2):
            ctypes.CDLL(None).mallopt(option, value)
