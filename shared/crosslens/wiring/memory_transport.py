"""Celery's transport in memory, woken by each task. The stock one polls, which delays every stage and never idles."""

import threading
from queue import Empty

from kombu.transport import memory

_sent = threading.Event()


class Channel(memory.Channel):
    def _put(self, queue: str, message: object, **options: object) -> None:
        super()._put(queue, message, **options)  # type: ignore[no-untyped-call]
        _sent.set()


class Transport(memory.Transport):
    Channel = Channel

    def drain_events(self, connection: object, timeout: float | None = None, **_options: object) -> None:
        assert self.cycle
        while True:
            _sent.clear()
            try:
                self.cycle.get(self._deliver, timeout=timeout)  # type: ignore[no-untyped-call]
                return
            except Empty:
                if not _sent.wait(timeout):
                    raise TimeoutError from None
