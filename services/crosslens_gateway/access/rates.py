"""Holds each key to its rate, with a token bucket that holds a minute's calls."""

import math
import threading
import time
from collections.abc import Callable

from cachetools import TTLCache

from crosslens.errors import ResourceExhaustedError
from crosslens.v1.keys_pb2 import Key

_MINUTE = 60


class Rates:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        # A bucket that has been left for a minute is full again, and can be forgotten.
        self._buckets: TTLCache[str, tuple[float, float]] = TTLCache(math.inf, _MINUTE, clock)
        self._lock = threading.Lock()

    def spend(self, key: Key) -> None:
        if not (size := key.calls_per_minute):
            return
        with self._lock:
            now = self._clock()
            left, then = self._buckets.get(key.name, (size, now))
            left = min(size, left + (now - then) * size / _MINUTE)
            if left < 1:
                wait = math.ceil((1 - left) * _MINUTE / size)
                raise ResourceExhaustedError(f"this key may make {size:,} calls a minute; try again in {wait} s", wait)
            self._buckets[key.name] = left - 1, now
