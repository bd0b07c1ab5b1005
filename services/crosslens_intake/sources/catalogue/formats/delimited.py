"""CSV and its relatives, as spreadsheets save them and people type them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from crosslens_intake.sources.catalogue.formats.header import SAMPLE_ROWS, Header
from crosslens_intake.sources.catalogue.formats.lines import LONGEST_ROW, read_lines
from crosslens_intake.sources.catalogue.formats.records import Record, RowTooLongError, split_records
from crosslens_intake.sources.catalogue.rows import IsKnownName, Piece, Place, Remark, Row, origin, refusal
from crosslens_intake.sources.findings import Unreadable

_SEPARATORS = ",\t;|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)


@dataclass(frozen=True)
class _Layout:
    separator: str
    header: Header
    fit: tuple[int, int, int]
    """How well the separator suits the file: known names, then rows as wide as the header, then columns."""


def read_delimited(path: Path, is_known: IsKnownName) -> Iterator[Piece]:
    lines = read_lines(path)
    sample = list(islice(lines, SAMPLE_ROWS))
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
    header = Header(rows, is_known)
    width = len(header.names)
    regular = sum(len(row) == len(header.cells) for row in header.body) if width > 1 else 0
    return _Layout(separator, header, (header.known, regular, width))


def _rows(path: Path, records: Iterator[Record], layout: _Layout) -> Iterator[Piece]:
    names, separator = layout.header.names, layout.separator
    width = len(names)
    for number, cells, lines in records:
        place = Place(number)
        if cells is None:
            yield Unreadable(origin(path, place), 'a quote (") is not closed; close it, and double any inside a cell')
        elif (remarks := layout.header.why_no_item(place, cells)) is not None:
            yield from remarks
        else:
            if len(lines) > 1 and all(line.count(separator) == width - 1 > 0 for line in lines):
                yield Remark(place, "a cell holds what look like further rows; check for a quote that is not closed")
            if len(cells) < width:
                yield Remark(place, "fewer cells than the header has; the last columns are taken as empty")
                cells += [""] * (width - len(cells))
            yield Row(place, names, cells[:width], _overflow(cells[width:], lines, separator))


def _overflow(extra: Sequence[str], lines: Sequence[str], separator: str) -> str:
    """The cells beyond the header, with the spaces that splitting took from after their separators."""
    if not extra:
        return ""
    spaced = (f"{separator} {cell}" for cell in extra if cell.strip())
    return "".join(text if text in lines[-1] else text.replace(" ", "", 1) for text in spaced)
