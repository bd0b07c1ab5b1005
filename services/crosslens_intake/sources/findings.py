"""What reading a source yields."""

from dataclasses import dataclass

from crosslens.fields import Fields


@dataclass(frozen=True)
class Entry:
    """One item as its source describes it."""

    id: str
    fields: Fields
    pictures: tuple[str, ...]
    """Where each picture is, as a `file:`, `http:` or `https:` URI."""
    origin: str
    """Where a person finds the entry, such as `shop.csv, row 14`."""
    former_id: str = ""
    """An id that the same item may have had before. It takes over from that item."""


@dataclass(frozen=True)
class Unreadable:
    """A piece of the source that gave no entry. The rest of the source is still read."""

    origin: str
    reason: str


@dataclass(frozen=True)
class Skipped:
    """A file or folder that is left out on purpose."""

    origin: str


@dataclass(frozen=True)
class Notice:
    """Something the user should know about how the source was understood."""

    text: str


Finding = Entry | Unreadable | Skipped | Notice
