"""CSV and its relatives, as spreadsheets save them and people type them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from crosslens_intake.sources.catalogue.formats.header import count_columns, count_known, find_header
from crosslens_intake.sources.catalogue.formats.lines import LONGEST_ROW, read_lines
from crosslens_intake.sources.catalogue.formats.records import Record, RowTooLongError, split_records
from crosslens_intake.sources.catalogue.names import field_name, field_names
from crosslens_intake.sources.catalogue.rows import IsKnownName, Piece, Remark, Row, origin, quoted, refusal
from crosslens_intake.sources.catalogue.values.numbers import read_price
from crosslens_intake.sources.findings import Unreadable

_SEPARATORS = ",\t;|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_TOTAL = re.compile(r"[\s,;|]*(?:(?:grand |sub-?)?totals?|sum|summe|gesamt):?\s*[,;|\t]", re.IGNORECASE)
_SAMPLE_LINES = 100


@dataclass(frozen=True)
class _Layout:
    separator: str
    header_row: int
    headings: list[str]
    fit: tuple[int, int, int]
    """How well the separator suits the file: known names, then rows as wide as the header, then columns."""


def read_delimited(path: Path, is_known: IsKnownName) -> Iterator[Piece]:
    lines = read_lines(path)
    sample = list(islice(lines, _SAMPLE_LINES))
    separators = _SEPARATORS
    if sample and (declared := _SEPARATOR_LINE.fullmatch(sample[0])) and declared[1] != '"':
        separators, sample = declared[1], sample[1:]
    try:
        layouts = [layout for separator in separators if (layout := _layout(sample, separator, is_known))]
        if layouts:
            layout = max(layouts, key=lambda layout: layout.fit)
            yield from _rows(path, split_records(chain(sample, lines), layout.separator), layout)
    except RowTooLongError as error:
        raise refusal(
            path, f"row {error} is over the limit of {LONGEST_ROW:,} characters; close its open quote, or shorten it"
        ) from None


def _layout(sample: Sequence[str], separator: str, is_known: IsKnownName) -> _Layout | None:
    records = split_records(sample, separator)
    rows = {record.number: record.cells for record in records if record.cells and "".join(record.cells).strip()}
    if not rows:
        return None
    table = list(rows.values())
    place = find_header(table, is_known)
    header, body = table[place], table[place + 1 :]
    width = count_columns(header, body)
    regular = sum(len(row) == len(header) for row in body) if width > 1 else 0
    return _Layout(separator, list(rows)[place], header[:width], (count_known(header, is_known), regular, width))


def _rows(path: Path, records: Iterator[Record], layout: _Layout) -> Iterator[Piece]:
    names, separator = field_names(layout.headings), layout.separator
    width = len(names)
    for number, cells, lines in records:
        if cells is None:
            yield Unreadable(origin(path, number), 'a quote (") is not closed; close it, and double any inside a cell')
        elif not "".join(cells).strip():
            continue
        elif number < layout.header_row:
            yield Remark(number, "left out, being above the header", lines[0].strip(separator + " \n"))
        elif number == layout.header_row:
            yield from _renamings(number, layout.headings, names)
        elif cells[:width] == layout.headings:
            yield Remark(number, "left out, being the header again")
        elif _TOTAL.match(lines[0]) and _holds_only_sums(cells):
            yield Remark(number, "left out, being a row of totals")
        else:
            if len(lines) > 1 and all(line.count(separator) == width - 1 > 0 for line in lines):
                yield Remark(number, "a cell holds what look like further rows; check for a quote that is not closed")
            if len(cells) < width:
                yield Remark(number, "fewer cells than the header has; the last columns are taken as empty")
                cells += [""] * (width - len(cells))
            yield Row(number, names, cells[:width], _overflow(cells[width:], lines, separator))


def _renamings(number: int, headings: Sequence[str], names: Sequence[str]) -> Iterator[Remark]:
    for place, (heading, name) in enumerate(zip(headings, names, strict=True), 1):
        if name != field_name(heading):
            yield Remark(number, f"column {place} has an empty or repeated name, so it is called {quoted(name)}")


def _holds_only_sums(cells: Sequence[str]) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    return all(read_price(cell) != (None, None) for cell in filled[1:]) and len(filled) < len(cells)


def _overflow(extra: Sequence[str], lines: Sequence[str], separator: str) -> str:
    """The cells beyond the header, with the spaces that splitting took from after their separators."""
    if not extra:
        return ""
    spaced = (f"{separator} {cell}" for cell in extra if cell.strip())
    return "".join(text if text in lines[-1] else text.replace(" ", "", 1) for text in spaced)
