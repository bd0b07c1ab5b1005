"""Public methods that an inner service answers as they are."""

from collections.abc import Callable
from typing import Any

from google.protobuf.message import Message


class Relay:
    """A servicer that hands each request to the first stub with a method of that name."""

    def __init__(self, *stubs: object) -> None:
        self._stubs = stubs

    def __getattr__(self, name: str) -> Callable[[Message, object], Any]:
        method = next(getattr(stub, name) for stub in self._stubs if hasattr(stub, name))
        return lambda request, _context: method(request)
