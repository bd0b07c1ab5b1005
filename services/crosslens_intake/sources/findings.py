"""What reading a source yields."""

import os
from dataclasses import dataclass
from typing import Literal

from crosslens.fields import Fields

type FileKind = Literal["picture", "text", "recording"]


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
class FileEntry:
    """One of the user's files, which is an item in its own right."""

    path: str
    status: os.stat_result
    medium: FileKind
    sidecars: tuple[str, ...] = ()
    raw: str = ""
    """The camera's RAW file of the same shot."""
    motion: str = ""
    """The short video that makes it a Live Photo."""


@dataclass(frozen=True)
class Unreadable:
    """A piece of the source that gave no entry. The rest of the source is still read."""

    origin: str
    reason: str


@dataclass(frozen=True)
class Skipped:
    """A file or folder that is left out on purpose."""

    kind: str
    """Why, in a word or two, such as `hidden` or `.pdf`."""


@dataclass(frozen=True)
class Notice:
    """Something the user should know about how the source was understood."""

    text: str


type Finding = Entry | FileEntry | Unreadable | Skipped | Notice
