"""The queues as Redis lists, to which Celery adds on the left."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import redis

from crosslens.errors import UnavailableError

REFUSED = "refused"
# Another gateway may have removed the task already. Redis lets a script that has begun to write go on when it is full,
# so a refused task is never dropped or stuck.
_REMOVE = """
if redis.sha1hex(redis.call('LINDEX', KEYS[1], -1) or '') == ARGV[1] then
    redis.call('RPOP', KEYS[1])
    if ARGV[2] then redis.call('LPUSH', KEYS[2], ARGV[2]) end
end
"""


class BulkQueues:
    """A task stays in its list until it is stored. So a crash loses none, and no later task can overtake it."""

    def __init__(self, url: str) -> None:
        self._redis: Any = redis.Redis.from_url(url, socket_timeout=8, socket_connect_timeout=3)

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

    def remove(self, name: bytes, message: bytes, refusal: Mapping[str, object] | None = None) -> None:
        entries = [json.dumps({"queue": name.decode(errors="replace"), **refusal})] if refusal else []
        with _reaching():
            self._redis.eval(_REMOVE, 2, name, REFUSED, hashlib.sha1(message).hexdigest(), *entries)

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
