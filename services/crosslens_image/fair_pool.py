"""A thread pool whose lanes take turns, so that a few pictures do not wait behind a large job's."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any


class FairPool:
    def __init__(self, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="pictures")
        self._lanes: dict[str, deque[tuple[Callable[[], Any], Future[Any]]]] = {}
        self._lock = threading.Lock()

    def submit[Result](self, lane: str, work: Callable[[], Result]) -> Future[Result]:
        """Raises RuntimeError once it is cancelled."""
        with self._lock:
            self._pool.submit(self._run_next)
            self._lanes.setdefault(lane, deque()).append((work, future := Future[Result]()))
        return future

    def cancel(self) -> None:
        """Drop the work that has not begun."""
        with self._lock:
            self._pool.shutdown(wait=False, cancel_futures=True)
            for _, future in (each for waiting in self._lanes.values() for each in waiting):
                future.cancel()
            self._lanes.clear()

    def wait(self) -> None:
        self._pool.shutdown()

    def _run_next(self) -> None:
        with self._lock:
            if not self._lanes:
                return
            waiting = self._lanes.pop(lane := next(iter(self._lanes)))
            work, future = waiting.popleft()
            if waiting:
                self._lanes[lane] = waiting
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)
