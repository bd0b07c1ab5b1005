"""Lets a few searches run at once, in the order they came, and refuses those that would only pile up."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from crosslens import limits
from crosslens.errors import ResourceExhaustedError, UnavailableError
from crosslens.telemetry.work import is_wanted

_PATIENCE_SECONDS, _STALL_SECONDS = 30, 0.5
_MOST_PER_PLACE = 8


class Turnstile:
    """While no search ends, more are let in one by one, so that a few slow ones do not shut everybody out."""

    def __init__(self, places: int, patience: float = _PATIENCE_SECONDS, stall: float = _STALL_SECONDS) -> None:
        self._places, self._patience, self._stall = places, patience, stall
        self._running, self._moved = 0, 0.0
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
                self._running, self._moved = self._running - 1, time.monotonic()
                self._let_in()

    def _enter(self) -> None:
        with self._lock:
            if len(self._waiting) >= limits.WAITING_SEARCHES:
                raise _busy()
            self._waiting.append(turn := threading.Event())
            self._let_in()
        deadline = time.monotonic() + self._patience
        while not turn.wait(min(self._stall, self._patience)):
            with self._lock:
                self._let_in()
                if time.monotonic() > deadline and not turn.is_set():
                    self._waiting.remove(turn)
                    raise _busy()

    def _let_in(self) -> None:
        stalled = time.monotonic() - self._moved > self._stall
        if self._waiting and self._running < self._places * (_MOST_PER_PLACE if stalled else 1):
            self._running, self._moved = self._running + 1, time.monotonic()
            self._waiting.popleft().set()


def _busy() -> ResourceExhaustedError:
    return ResourceExhaustedError("the server has more searches than it can answer; try again", retry_seconds=1)
