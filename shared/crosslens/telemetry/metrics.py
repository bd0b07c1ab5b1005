"""A port with Prometheus metrics, and with the readiness that a container's health check asks for."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from socketserver import ThreadingMixIn
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

from prometheus_client import REGISTRY, Gauge, Histogram, disable_created_metrics, make_wsgi_app
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from crosslens.errors import CrosslensError, FailedPreconditionError
from crosslens.telemetry.readings import Reading
from crosslens.telemetry.work import Work, observers

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)
_SECONDS = Histogram(
    "crosslens_work_seconds", "How long calls and tasks took.", ["kind", "name", "status"], buckets=_BUCKETS
)
_RUNNING = Gauge("crosslens_work_running", "Calls and tasks under way.", ["kind"])


class _Readings(Collector):
    def __init__(self, read: Callable[[], Iterable[Reading]]) -> None:
        self._read = read

    def describe(self) -> list[GaugeMetricFamily]:
        return []

    def collect(self) -> Iterator[GaugeMetricFamily]:
        with suppress(CrosslensError):  # The other metrics matter most while a backing service is down.
            for reading in self._read():
                family = GaugeMetricFamily(f"crosslens_{reading.name}", reading.meaning, labels=[reading.label])
                for labelled, value in reading.values.items():
                    family.add_metric([labelled], value)
                yield family


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class _Quiet(WSGIRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


def serve_metrics(host: str, port: int, read: Callable[[], Iterable[Reading]], obstacle: Callable[[], str]) -> None:
    """`obstacle` says why the process is not ready, if it is not."""
    metrics = make_wsgi_app()

    def answer(request: dict[str, Any], start: Any) -> Any:
        if request["PATH_INFO"] != "/readyz":
            return metrics(request, start)
        start("503 Service Unavailable" if (why := obstacle()) else "200 OK", [("Content-Type", "text/plain")])
        return [f"{why or 'ready'}\n".encode()]

    try:
        server = make_server(host, port, answer, _Server, _Quiet)
    except OSError as error:
        raise FailedPreconditionError(
            f"cannot listen on port {port}: {error.strerror}. Pick another with --metrics-port"
        ) from None
    disable_created_metrics()  # type: ignore[no-untyped-call]
    REGISTRY.register(_Readings(read))
    observers.append(_measured)
    threading.Thread(target=server.serve_forever, name="metrics", daemon=True).start()


@contextmanager
def _measured(work: Work, _headers: Mapping[str, Any]) -> Iterator[None]:
    begun = time.monotonic()
    try:
        with _RUNNING.labels(work.kind).track_inprogress():
            yield
    finally:
        _SECONDS.labels(work.kind, work.name, work.status).observe(time.monotonic() - begun)
