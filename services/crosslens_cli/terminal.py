"""What the commands print. Results go to standard output, and everything else to standard error."""

import re
import textwrap
import time
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

import click
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from crosslens.fields import Fields, texts_of

# Control characters in a title or a file name could otherwise drive the terminal or reorder the line.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_LOG_SECONDS = 5


def plain(text: str) -> str:
    return _CONTROL.sub(lambda match: " " if match[0].isspace() else repr(match[0])[1:-1], text)


def say(text: str) -> None:
    click.echo(plain(text), err=True)


def now_and_then() -> Callable[[str], None]:
    """A `say` for progress where there is no terminal. It drops all but a line every few seconds."""
    last = time.monotonic()

    def tell(text: str) -> None:
        nonlocal last
        if time.monotonic() - last > _LOG_SECONDS:
            say(text)
            last = time.monotonic()

    return tell


def show(text: str) -> None:
    click.echo(plain(text))


def show_table(rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns. The last is never padded or cut, so a path in it can be copied."""
    cells = [[plain(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def label(fields: Fields) -> str:
    """What a person knows an item by."""
    shown = [str(fields[name]) for name in ("title", "price", "path") if fields.get(name) is not None]
    return "  ".join(shown) or textwrap.shorten(" ".join(texts_of(fields))[:200], 80, placeholder="...") or "(no text)"


def local_time(moment: Timestamp) -> str:
    return f"{datetime.fromtimestamp(moment.seconds):%Y-%m-%d %H:%M:%S}"


def enum_word(resource: Message, field: str) -> str:
    """`running` for a field that holds STATE_RUNNING."""
    values = resource.DESCRIPTOR.fields_by_name[field].enum_type
    assert values
    return str(values.values_by_number[getattr(resource, field)].name).partition("_")[2].lower()


def state_name(resource: Message) -> str:
    return enum_word(resource, "state")
