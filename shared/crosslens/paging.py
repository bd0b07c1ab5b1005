"""Page sizes and opaque page tokens."""

import base64
import json
from collections.abc import Callable, Sequence

from crosslens import limits
from crosslens.errors import InvalidArgumentError

DEFAULT_PAGE_SIZE = 20


def page_size(requested: int, usual: int = DEFAULT_PAGE_SIZE, most: int = limits.PAGE_SIZE) -> int:
    if not 0 <= requested <= most:
        raise InvalidArgumentError("page_size", f"{requested} is not between 1 and {most:,}")
    return requested or usual


def to_token(position: int | str) -> str:
    return base64.urlsafe_b64encode(json.dumps([position]).encode()).decode().rstrip("=")


def from_token[Position: (int, str)](token: str, start: Position) -> Position:
    """The position that a token holds, or `start` for an empty one."""
    if not token:
        return start
    try:
        (position,) = json.loads(base64.urlsafe_b64decode(token + "=="))
    except ValueError, TypeError, RecursionError:
        position = None
    if type(position) is not type(start) or (isinstance(position, int) and not 0 <= position < 2**63):
        raise InvalidArgumentError("page_token", "this is not a next_page_token that this method returned")
    return position


def split[Row](rows: Sequence[Row], size: int, position: Callable[[Row], int | str]) -> tuple[Sequence[Row], str]:
    """A page, and the token of the next if `rows` goes on beyond it."""
    return rows[:size], to_token(position(rows[size - 1])) if len(rows) > size else ""
