"""A Celery worker in a thread of this process."""

import threading
from collections.abc import Callable

from crosslens.wiring.queues import Queues
from crosslens.wiring.service import Tasks

# Tasks mostly wait for their service's own pool. There are enough that a patch never queues behind pictures.
_THREADS = 64


class Worker:
    def __init__(self, queues: Queues, tasks: Tasks) -> None:
        for name, task in tasks.items():
            queues.app.task(name=name, shared=False, lazy=False, typing=False)(_as_function(task))
        queues.app.set_default()  # The pool's threads look their tasks up in the default app.
        ready = threading.Event()
        self._controller = queues.app.WorkController(
            hostname="crosslens",
            queues=sorted({name.partition(".")[0] for name in tasks}),
            pool_cls="threads",
            concurrency=_THREADS,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
            ready_callback=lambda _consumer: ready.set(),
        )
        threading.Thread(target=self._controller.start, name="celery", daemon=True).start()
        ready.wait()

    def stop(self) -> None:
        """Take no more tasks, and wait for those that are running."""
        self._controller.stop()


def _as_function(task: Callable[..., None]) -> Callable[..., None]:
    """Celery takes only plain functions."""

    def run(*arguments: object) -> None:
        task(*arguments)

    return run
