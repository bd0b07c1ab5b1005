"""A call on its way through the policy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from crosslens.v1.keys_pb2 import Key
from crosslens.wiring.service import Context


@dataclass(frozen=True)
class Call:
    context: Context
    key: Key
    answer: Callable[[Any], Any]
    """The servicer's method."""


type Handler = Callable[[Call, Any], Any]
"""Refuses a request, or has it answered and returns what the key may see of the answer."""
