"""Lets searches go ahead of the bulk work that shares their process and their cores."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

_LONGEST_WAIT_SECONDS = 0.2
_WORK_PER_WAIT = 0.5
"""So that bulk work keeps a third of its time, however many searches come."""

_changed = threading.Condition()
_urgent = 0
_thread = threading.local()


@contextmanager
def urgent() -> Iterator[None]:
    global _urgent
    with _changed:
        _urgent += 1
    try:
        yield
    finally:
        with _changed:
            _urgent -= 1
            _changed.notify_all()


def give_way() -> None:
    """Bulk work calls this between its steps. It pauses while a search is under way."""
    if _urgent and (begun := time.monotonic()) > getattr(_thread, "free_until", 0):
        with _changed:
            _changed.wait_for(lambda: not _urgent, _LONGEST_WAIT_SECONDS)
        now = time.monotonic()
        _thread.free_until = now + _WORK_PER_WAIT * (now - begun)


def be_nice() -> None:
    """Lower the priority of this thread on Linux, and of this whole process on other systems that can."""
    with suppress(AttributeError, OSError):
        os.nice(10)


def with_nice_threads[Built](build: Callable[[], Built]) -> Built:
    """Build something whose threads should yield their cores to others. They inherit that from their maker."""
    with ThreadPoolExecutor(1, initializer=be_nice if sys.platform == "linux" else None) as maker:
        return maker.submit(build).result()
