"""What a format hands to the reader, and how messages point at a place in the file."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from crosslens.errors import InvalidArgumentError
from crosslens.fields import Value
from crosslens_intake.sources.findings import Notice, Unreadable


class Place(NamedTuple):
    """Where a person finds a row."""

    number: int
    unit: str = "row"
    sheet: str = ""

    def __str__(self) -> str:
        return f"{self.unit} {self.number}" + (f" of the sheet {quoted(self.sheet)}" if self.sheet else "")


@dataclass(slots=True)
class Row:
    place: Place
    names: tuple[str, ...]
    """The distinct, normalised name of each cell."""
    cells: Sequence[Value]
    """A tuple stands for several cells of one column, each typed as the column is."""
    overflow: str = ""
    """Whatever stands beyond the last column, as written, from the separator on."""
    variants: Sequence[Row] = ()


@dataclass(frozen=True, slots=True)
class Remark:
    """Something worth telling about a row. Rows with the same `text` share one notice."""

    place: Place
    text: str
    example: str = ""


type Piece = Row | Remark | Unreadable | Notice
type IsKnownName = Callable[[str], bool]


@dataclass(frozen=True)
class Format:
    read: Callable[[Path, IsKnownName], Iterator[Piece]]
    """Reads the file from its start. Knowing which column names mean something helps it to find a header."""
    typed: bool
    """Whether the format itself tells numbers and booleans from text."""
    has_header: bool = False
    """Whether columns are named at the top, and not by each row."""


class BadRowError(Exception):
    """A row gives no entry, for the reason in the message."""


def origin(path: Path, place: Place) -> str:
    return f"{file_name(path)}, {place}"


def refusal(path: Path, reason: str) -> InvalidArgumentError:
    return InvalidArgumentError("sources", f"{file_name(path)}: {reason}")


def cannot_read(path: Path, error: OSError) -> InvalidArgumentError:
    return refusal(path, f"cannot be read ({error.strerror}); check the path and its permissions")


def left_over(row: Row) -> str:
    return (
        f"more cells than the header has columns ({quoted(row.overflow[1:].strip())} is left over); "
        f"put quotes around any cell that holds {quoted(row.overflow[0])}"
    )


def file_name(path: Path) -> str:
    """The name, fit for a message even when its bytes are not valid text."""
    return path.name.encode(errors="replace").decode()


def quoted(value: Value) -> str:
    text = str(value).encode(errors="replace").decode()
    return f'"{text}"' if len(text) <= 60 else f'"{text[:60]}…"'


def listed(names: Collection[str]) -> str:
    return ", ".join(map(quoted, list(names)[:30])) + (", …" if len(names) > 30 else "")
