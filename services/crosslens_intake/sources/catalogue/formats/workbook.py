"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, time
from itertools import islice
from pathlib import Path

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from crosslens.limits import MEGABYTE
from crosslens_intake.sources.catalogue.formats.header import SAMPLE_ROWS, Header
from crosslens_intake.sources.catalogue.formats.panics import refusing_damage
from crosslens_intake.sources.catalogue.rows import IsKnownName, Piece, Place, Remark, Row, file_name, listed, refusal
from crosslens_intake.sources.catalogue.values.numbers import LARGEST_EXACT
from crosslens_intake.sources.findings import Notice

LARGEST_BYTES = 512 * MEGABYTE
"""Unpacked."""
MOST_CELLS = 20_000_000
_WAY_OUT = "save the products' sheet as CSV, which has no limit"

type Cell = str | float


@dataclass(frozen=True)
class _Table:
    sheet: CalamineSheet
    header: Header
    known: frozenset[str]


def read_workbook(path: Path, is_known: IsKnownName) -> Iterator[Piece]:
    """The sheet with the most known column names, and every other that has the same ones."""
    with refusing_damage(path, "a workbook"):
        names, sheets = _load(path)
        tables = [table for sheet in sheets if (table := _table(sheet, is_known))]
        if not tables:
            return
        best = max(tables, key=lambda table: (len(table.known), table.sheet.height))
        tables = [table for table in tables if table.known == best.known]
        if len(names) > 1:
            taken = [table.sheet.name for table in tables]
            others = [name for name in names if name not in taken]
            rest = f"; left out as hidden, empty or having other columns: {listed(others)}" if others else ""
            yield Notice(f"{file_name(path)}: sheets read: {listed(taken)}{rest}")
        for table in tables:
            yield from _rows(table, table.sheet.name if len(names) > 1 else "")


def _load(path: Path) -> tuple[list[str], list[CalamineSheet]]:
    """The names of all sheets, and the visible ones."""
    _check_size(path)
    sheets, cells = [], 0
    try:
        # Given a path, calamine would trust its suffix.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            for about in workbook.sheets_metadata:
                if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
                    sheets.append(sheet := workbook.get_sheet_by_name(about.name, load_merged_cells=False))
                    if (cells := cells + sheet.height * sheet.width) > MOST_CELLS:
                        raise refusal(path, f"a workbook may span up to {MOST_CELLS:,} cells; {_WAY_OUT}")
            return workbook.sheet_names, sheets
    except PasswordError:
        raise refusal(path, "the workbook has a password; save a copy without one") from None


def _check_size(path: Path) -> None:
    too_large = refusal(path, f"a workbook may unpack to {LARGEST_BYTES // MEGABYTE} MB at most; {_WAY_OUT}")
    if path.stat().st_size > LARGEST_BYTES:
        raise too_large
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_BYTES:
                raise too_large
            # This stops at each stated size, so it also fails for a part that is larger than it says.
            if part := archive.testzip():
                raise zipfile.BadZipFile(f"{part} is damaged")


def _table(sheet: CalamineSheet, is_known: IsKnownName) -> _Table | None:
    sample = {number: list(map(str, cells)) for number, cells in islice(_filled_rows(sheet), SAMPLE_ROWS)}
    if not sample:
        return None
    header = Header(sample, is_known)
    return _Table(sheet, header, frozenset(filter(is_known, header.names)))


def _rows(table: _Table, sheet_name: str) -> Iterator[Piece]:
    names = table.header.names
    width = len(names)
    for number, cells in _filled_rows(table.sheet):
        place, texts = Place(number, sheet=sheet_name), list(map(str, cells))
        if (remarks := table.header.why_no_item(place, texts)) is not None:
            yield from remarks
            continue
        if beyond := " ".join(texts[width:]).strip():
            yield Remark(place, "cells beyond the last heading are left out; give their column a heading", beyond)
        if "".join(texts[:width]).strip():
            yield Row(place, names, cells[:width])


def _filled_rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[Cell]]]:
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for number, cells in enumerate(rows, 1):
        if cells.count("") < len(cells):
            yield number, [cell if isinstance(cell, str) else _cell(cell) for cell in cells]


def _cell(value: object) -> Cell:
    """Text, as in a CSV file, but for fractions: as text, 1.299 could mean 1299."""
    if isinstance(value, float):
        if value.is_integer():
            return str(int(value)) if abs(value) <= LARGEST_EXACT else f"{value:.15g}"
        return float(f"{value:.15g}")  # the digits that a spreadsheet shows, without a formula's rounding error
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, date | time):
        return value.isoformat()
    return value.value if isinstance(value, CellError) else str(value)
