"""Splitting delimited text into cells, so that a stray quote spoils one row and no more."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from crosslens_intake.sources.catalogue.formats.lines import LONGEST_ROW


class Record(NamedTuple):
    number: int
    """The row's number in a spreadsheet, where a cell with line breaks is still in one row."""
    cells: list[str] | None
    """None where a quote is not closed."""
    lines: list[str]


class RowTooLongError(Exception):
    """The row with this number is over the limit."""


def split_records(lines: Iterable[str], separator: str) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))
    source = iter(lines)
    put_back: deque[str] = deque()
    taken: list[str] = []
    number = size = 0

    def take() -> str:
        nonlocal size
        line = put_back.popleft() if put_back else next(source, "")
        size += len(line)
        if size > LONGEST_ROW:
            raise RowTooLongError(number)
        if line:
            taken.append(line)
        return line

    while True:
        # A reader that has met the end of the file cannot go on to the lines put back.
        reader = csv.reader(iter(take, ""), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            while True:
                number, size, taken = number + 1, 0, []
                if (cells := next(reader, None)) is None:
                    return
                yield Record(number, cells, taken)
        except csv.Error:
            record = _lenient(number, taken, separator)
            put_back.extendleft(reversed(taken[len(record.lines) :]))
            yield record


def _lenient(number: int, lines: list[str], separator: str) -> Record:
    """Text after a closing quote, as in `"Big" chair`, is harmless while the quotes pair up on one line."""
    cells = next(csv.reader(lines[:1], delimiter=separator, skipinitialspace=True))
    is_closed = lines[0].count('"') % 2 == 0 and not cells[-1].endswith("\n")
    return Record(number, cells if is_closed else None, lines[:1])
