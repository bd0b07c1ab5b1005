"""Parquet, a batch of rows at a time."""

import math
import struct
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import arro3.io
from arro3.core import Array, DataType, RecordBatch

from crosslens.fields import Value
from crosslens.limits import MEGABYTE
from crosslens_intake.sources.catalogue.formats.panics import refusing_damage
from crosslens_intake.sources.catalogue.names import field_names
from crosslens_intake.sources.catalogue.rows import IsKnownName, Piece, Place, Row, file_name, listed, refusal
from crosslens_intake.sources.catalogue.values.numbers import LARGEST_EXACT, simplest
from crosslens_intake.sources.findings import Notice

LARGEST_BYTES = 2048 * MEGABYTE
"""Unpacked."""
MOST_ROWS = 10_000_000
_MAGIC = b"PAR1"
_BATCH_ROWS = 256
_FLOAT32 = struct.Struct("f")


def read_parquet(path: Path, _: IsKnownName) -> Iterator[Piece]:
    binary: dict[str, None] = {}
    number = 0
    with refusing_damage(path, "Parquet"):
        _check(path)
        for batch in _batches(path):
            # pandas saves a frame's row numbers under this name.
            headings = {n: name for n, name in enumerate(batch.column_names) if not name.startswith("__index_level_")}
            names = field_names(headings.values())
            columns = [_column(batch.column(n), name, binary) for n, name in zip(headings, names, strict=True)]
            for cells in zip(*columns, strict=True):
                number += 1
                yield Row(Place(number), names, list(cells))
    if binary:
        yield Notice(f"{file_name(path)}: binary data in {listed(binary)} is left out; give pictures as paths or URLs")


def _batches(path: Path) -> Iterator[RecordBatch]:
    with path.open("rb") as file:
        yield from arro3.io.read_parquet(file, batch_size=_BATCH_ROWS)


def _check(path: Path) -> None:
    """Unpacking alone is quick, next to making rows."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - len(_MAGIC)))
        if file.read() != _MAGIC:  # The library would print a panic.
            raise refusal(path, "this is not a whole Parquet file; check that the export finished")
    size = rows = 0
    for batch in _batches(path):
        size, rows = size + batch.nbytes, rows + batch.num_rows
        if size > LARGEST_BYTES or rows > MOST_ROWS:
            limits = f"{MOST_ROWS:,} rows, and unpack to {LARGEST_BYTES // MEGABYTE:,} MB"
            raise refusal(path, f"a Parquet file may hold up to {limits}; split it, or leave out large columns")


def _column(array: Array, name: str, binary: dict[str, None]) -> list[Value]:
    """Adds the name to `binary` if bytes had to be left out."""

    def value(cell: object) -> Value:
        if cell is None or isinstance(cell, str | bool):
            return cell
        if isinstance(cell, int):
            return cell if abs(cell) <= LARGEST_EXACT else str(cell)
        if isinstance(cell, Decimal):
            return value(int(cell) if cell == int(cell) else float(cell))
        if isinstance(cell, float):
            return simplest(cell) if math.isfinite(cell) else None
        if isinstance(cell, dict):
            return {key: value(inner) for key, inner in cell.items()}
        if isinstance(cell, list):
            if cell and isinstance(cell[0], tuple):  # a map
                return {str(key): value(inner) for key, inner in cell}
            return [value(inner) for inner in cell]
        if isinstance(cell, bytes):
            with suppress(UnicodeDecodeError):  # Some writers do not mark text as text.
                return cell.decode()
            binary[name] = None
            return None
        return cell.isoformat() if isinstance(cell, date | time) else str(cell)

    cells = array.to_pylist()
    if array.field.metadata.get(b"ARROW:extension:name") == b"arrow.uuid":
        return [cell and str(UUID(bytes=cell)) for cell in cells]
    if DataType.is_float32(array.type):
        return [value(cell and _as_written(cell)) for cell in cells]
    return list(map(value, cells))


def _as_written(single: float) -> float:
    """19.99, not the 19.989999771118164 that single precision makes of it."""
    short = float(f"{single:.7g}")
    return short if _FLOAT32.pack(short) == _FLOAT32.pack(single) else single
