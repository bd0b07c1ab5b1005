"""Celery's transport in memory, woken by each task. The stock one polls, which delays every stage and never idles."""

import threading
from queue import Empty

from kombu.transport import memory

_sent = threading.Event()


class Channel(memory.Channel):  # type: ignore[misc]
    def _put(self, queue: str, message: object, **options: object) -> None:
        super()._put(queue, message, **options)
        _sent.set()


class Transport(memory.Transport):  # type: ignore[misc]
    Channel = Channel

    def drain_events(self, connection: object, timeout: float | None = None) -> None:
        while True:
            _sent.clear()
            try:
                self.cycle.get(self._deliver, timeout=timeout)
                return
            except Empty:
                if not _sent.wait(timeout):
                    raise TimeoutError from None
