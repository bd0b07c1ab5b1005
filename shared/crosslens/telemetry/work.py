"""The call or task that a thread is working on, which its log lines name and its own calls pass on."""

import logging
import math
import random
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal

from crosslens.errors import CrosslensError

logger = logging.getLogger(__name__)

REQUEST_ID = "x-request-id"
_PLAIN_ID = re.compile(r"[\w.:/=-]{1,128}", re.ASCII)

type Kind = Literal["http", "grpc", "bulk", "inner", "task"]


@dataclass(slots=True)
class Work:
    kind: Kind
    name: str
    request_id: str
    deadline: float = math.inf
    """By `time.monotonic`."""
    is_wanted: Callable[[], bool] = lambda: True
    """False once its caller has hung up."""
    status: str = "OK"


observers: list[Callable[[Work, Mapping[str, Any]], AbstractContextManager[object]]] = []
"""Each is entered around all work, with the headers that it came with."""
header_writers: list[Callable[[dict[str, str]], None]] = []

_current: ContextVar[Work | None] = ContextVar("work", default=None)
current = _current.get


@contextmanager
def working(kind: Kind, name: str, headers: Mapping[str, Any]) -> Iterator[Work]:
    given = headers.get(REQUEST_ID, "")
    work = Work(kind, name, given if _PLAIN_ID.fullmatch(given) else f"{random.getrandbits(64):016x}")
    before, begun = _current.get(), time.monotonic()
    _current.set(work)
    with ExitStack() as stack:
        stack.callback(_current.set, before)
        for observer in observers:
            stack.enter_context(observer(work, headers))
        try:
            yield work
        except Exception as error:
            work.status = error.status if isinstance(error, CrosslensError) else CrosslensError.status
            raise
        finally:
            level = logging.DEBUG if kind in ("inner", "task") and work.status == "OK" else logging.INFO
            taken = 1000 * (time.monotonic() - begun)
            logger.log(level, "%s %s: %s in %.1f ms", kind, name, work.status, taken, extra={"status": work.status})


def headers_to_pass() -> dict[str, str]:
    headers = {REQUEST_ID: work.request_id} if (work := current()) else {}
    for write in header_writers:
        write(headers)
    return headers


def seconds_left() -> float | None:
    work = current()
    return work.deadline - time.monotonic() if work and work.deadline < math.inf else None


def is_wanted() -> bool:
    return (work := current()) is None or work.is_wanted()
