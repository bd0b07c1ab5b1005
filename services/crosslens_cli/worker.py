"""A Celery worker in a thread of this process."""

import threading
from collections.abc import Callable, Mapping

from crosslens.telemetry.work import working
from crosslens.wiring.queues import Queues
from crosslens.wiring.service import Tasks

# Tasks mostly wait for their service's own pool. There are enough that a patch never queues behind pictures.
_THREADS = 64
_CLOSING_SECONDS = 3


class Worker:
    """It waits for a broker that is not there yet, and connects again to one that has gone."""

    def __init__(self, queues: Queues, tasks: Tasks) -> None:
        self._running, self._stopping, self._changed = 0, False, threading.Condition()
        self._controller = None
        if not tasks:
            return
        for name, task in tasks.items():
            queues.app.task(name=name, shared=False, lazy=False, typing=False)(self._as_function(name, task))
        queues.app.set_default()  # The pool's threads look their tasks up in the default app.
        ready = threading.Event()
        self._controller = queues.app.WorkController(
            hostname="crosslens",
            queues=sorted({name.partition(".")[0] for name in tasks}),
            pool_cls="threads",
            concurrency=_THREADS,
            use_eventloop=False,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
            ready_callback=lambda _consumer: ready.set(),
        )
        threading.Thread(target=self._controller.start, name="celery", daemon=True).start()
        ready.wait()

    def stop(self, hurry: Callable[[], None]) -> None:
        """Take no more tasks, and wait for those that are running, which `hurry` makes end soon."""
        self._stopping = True
        hurry()
        with self._changed:
            self._changed.wait_for(lambda: not self._running)
        if self._controller:  # It would wait for ever for a broker that is down.
            (closing := threading.Thread(target=self._controller.stop, daemon=True)).start()
            closing.join(_CLOSING_SECONDS)

    def _as_function(self, name: str, task: Callable[..., None]) -> Callable[..., None]:
        """Celery takes only plain functions."""

        def run(*arguments: object, headers: Mapping[str, str]) -> None:
            self._count(1)
            try:
                if not self._stopping:
                    with working("task", name, headers):
                        task(*arguments)
            finally:
                self._count(-1)

        return run

    def _count(self, change: int) -> None:
        with self._changed:
            self._running += change
            self._changed.notify_all()
