"""Lets a few searches run at once, in the order they came, and refuses those that would only pile up."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from crosslens import limits
from crosslens.errors import ResourceExhaustedError, UnavailableError
from crosslens.telemetry.work import is_wanted

_PATIENCE_SECONDS = 10


class Turnstile:
    def __init__(self, places: int, patience: float = _PATIENCE_SECONDS) -> None:
        self._free, self._patience = places, patience
        self._waiting: deque[threading.Event] = deque()
        self._lock = threading.Lock()

    @contextmanager
    def place(self) -> Iterator[None]:
        self._enter()
        try:
            if not is_wanted():
                raise UnavailableError("the caller has stopped waiting")
            yield
        finally:
            with self._lock:
                if self._waiting:
                    self._waiting.popleft().set()
                else:
                    self._free += 1

    def _enter(self) -> None:
        with self._lock:
            if self._free:
                self._free -= 1
                return
            if len(self._waiting) >= limits.WAITING_SEARCHES:
                raise _busy()
            self._waiting.append(turn := threading.Event())
        turn.wait(self._patience)
        with self._lock:
            if not turn.is_set():
                self._waiting.remove(turn)
                raise _busy()


def _busy() -> ResourceExhaustedError:
    return ResourceExhaustedError("the server has more searches than it can answer; try again", retry_seconds=1)
