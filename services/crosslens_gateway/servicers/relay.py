"""Public methods that an inner service answers as they are."""

from collections.abc import Callable
from typing import Any

from google.protobuf.message import Message


class Relay:
    """A servicer that hands each request to a stub's method of the same name."""

    def __init__(self, stub: object) -> None:
        self._stub = stub

    def __getattr__(self, name: str) -> Callable[[Message, object], Any]:
        method = getattr(self._stub, name)
        return lambda request, _context: method(request)
