"""The queues as Redis lists, to which Celery adds on the left."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import redis

from crosslens.errors import UnavailableError

REFUSED = "refused"
# Redis lets a script that has begun to write go on when it is full, so a refused task is never dropped or stuck.
_MOVE = "if redis.call('LREM', KEYS[1], -1, ARGV[1]) > 0 then redis.call('LPUSH', KEYS[2], ARGV[2]) end"


class BulkQueues:
    """A task stays in its list until it is stored. So a crash loses none, and no later task can overtake it."""

    def __init__(self, url: str) -> None:
        self._redis: Any = redis.Redis.from_url(url, socket_timeout=30, socket_connect_timeout=3)

    def names(self) -> list[bytes]:
        """Of those that have tasks, whatever they are called."""
        with _reaching():
            return sorted(set(self._redis.scan_iter(count=1000, _type="list")) - {REFUSED.encode()})

    def lengths(self) -> dict[str, int]:
        with _reaching():
            return {name.decode(errors="replace"): self._redis.llen(name) for name in [*self.names(), REFUSED.encode()]}

    def oldest(self, name: bytes) -> bytes | None:
        with _reaching():
            message: bytes | None = self._redis.lindex(name, -1)
            return message

    def remove(self, name: bytes, message: bytes) -> None:
        with _reaching():
            self._redis.lrem(name, -1, message)

    def refuse(self, name: bytes, message: bytes, key: str, reason: str) -> None:
        queue, task = name.decode(errors="replace"), message.decode(errors="replace")
        entry = json.dumps({"queue": queue, "idempotency_key": key, "reason": reason, "task": task})
        with _reaching():
            self._redis.eval(_MOVE, 2, name, REFUSED, message, entry)

    def last_refusal(self) -> str:
        with _reaching():
            entry = json.loads(self._redis.lindex(REFUSED, 0) or "{}")
            return f'{entry.get("reason")} (key "{entry.get("idempotency_key")}")'


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        raise UnavailableError(f"the bulk queue's Redis is not answering: {error}") from None
