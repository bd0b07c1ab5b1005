"""What a format hands to the reader, and how messages point at a place in the file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from crosslens.errors import InvalidArgumentError
from crosslens.fields import Value
from crosslens_intake.sources.findings import Unreadable


@dataclass(slots=True)
class Row:
    number: int
    names: tuple[str, ...]
    """The distinct, normalised name of each cell."""
    cells: Sequence[Value]
    overflow: str = ""
    """Whatever stands beyond the last column, as written, from the separator on."""


@dataclass(frozen=True, slots=True)
class Remark:
    """Something worth telling about a row. Rows with the same `text` share one notice."""

    row: int
    text: str
    example: str = ""


Piece = Row | Remark | Unreadable
IsKnownName = Callable[[str], bool]


@dataclass(frozen=True)
class Format:
    read: Callable[[Path, IsKnownName], Iterator[Piece]]
    """Reads the file from its start. Knowing which column names mean something helps it to find a header."""
    typed: bool
    """Whether the format itself tells numbers and booleans from text."""


class BadRowError(Exception):
    """A row gives no entry, for the reason in the message."""


def origin(path: Path, row: int) -> str:
    return f"{file_name(path)}, row {row}"


def refusal(path: Path, reason: str) -> InvalidArgumentError:
    return InvalidArgumentError("sources", f"{file_name(path)}: {reason}")


def file_name(path: Path) -> str:
    """The name, fit for a message even when its bytes are not valid text."""
    return path.name.encode(errors="replace").decode()


def quoted(value: Value) -> str:
    text = str(value).encode(errors="replace").decode()
    return f'"{text}"' if len(text) <= 60 else f'"{text[:60]}…"'
