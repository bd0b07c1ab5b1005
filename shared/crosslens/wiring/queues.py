"""The Celery queues, one per service. A task named `image.extract` goes to the queue `image`."""

import threading
from typing import TYPE_CHECKING

from crosslens.errors import UnavailableError
from crosslens.settings import Settings
from crosslens.telemetry.work import headers_to_pass

if TYPE_CHECKING:
    from celery import Celery

DISPATCH, TRAIN, LEARN = "intake.dispatch", "encoding.train", "ranking.learn"
_REDIS = {"socket_timeout": 3, "socket_connect_timeout": 3, "socket_keepalive": True, "max_retries": 0}


class Queues:
    """Celery is imported on first use, since a command that only searches has no need of it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._app: Celery | None = None
        self._lock = threading.Lock()

    @property
    def app(self) -> Celery:
        with self._lock:
            self._app = self._app or self._create_app()
            return self._app

    def send(self, task: str, *arguments: str | int) -> None:
        """A task that is still waiting when its lease lapses is dropped, since the ledger hands its work out again."""
        from kombu.exceptions import OperationalError

        expires = self._settings.lease_seconds if self._settings.clustered else None
        try:
            queue, headers = task.partition(".")[0], {"headers": headers_to_pass()}
            self.app.send_task(task, arguments, headers, queue=queue, expires=expires, ignore_result=True)
        except OperationalError as error:
            raise UnavailableError("the queue is not answering") from error

    def _create_app(self) -> Celery:
        from celery import Celery

        app = Celery("crosslens", set_as_current=False, fixups=[])
        app.conf.update(
            broker_url=self._settings.broker_url,
            broker_transport=None if self._settings.clustered else "crosslens.wiring.memory_transport:Transport",
            broker_transport_options=_REDIS if self._settings.clustered else {},
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            broker_channel_error_retry=True,
            task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
            accept_content=["json"],
            task_ignore_result=True,
            worker_enable_remote_control=False,
            worker_hijack_root_logger=False,
            # The ledger bounds what is in flight. A bound here too would stall the in-memory transport,
            # which acknowledges tasks only every two seconds while it is at its bound.
            worker_prefetch_multiplier=0,
        )
        return app
