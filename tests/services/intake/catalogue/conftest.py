import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import openpyxl
import pytest

from crosslens_intake.sources.catalogue.reader import read_catalogue
from crosslens_intake.sources.findings import Entry, Notice, Unreadable


@dataclass(frozen=True)
class Result:
    entries: list[Entry]
    unreadable: list[str]
    notices: list[str]

    @property
    def items(self) -> dict[str, object]:
        return {entry.id: entry.fields for entry in self.entries}

    def column(self, name: str) -> list[object]:
        return [entry.fields.get(name) for entry in self.entries]


@pytest.fixture
def read(tmp_path: Path) -> Callable[..., Result]:
    """Writes a catalogue and reads it. Keywords are the user's column overrides."""

    def write_and_read(content: str | bytes, name: str = "shop.csv", /, **columns: str) -> Result:
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        findings = list(read_catalogue(path, columns))
        assert isinstance(findings[0], Notice)
        return Result(
            [finding for finding in findings if isinstance(finding, Entry)],
            [f"{finding.origin}: {finding.reason}" for finding in findings if isinstance(finding, Unreadable)],
            [finding.text for finding in findings if isinstance(finding, Notice)],
        )

    return write_and_read


@pytest.fixture
def xlsx() -> Callable[..., bytes]:
    """Makes a workbook with a sheet for each keyword."""

    def make(**sheets: list[list[object]]) -> bytes:
        workbook = openpyxl.Workbook()
        workbook.remove(workbook.active)
        for name, rows in sheets.items():
            sheet = workbook.create_sheet(name)
            sheet.sheet_state = "hidden" if name == "Hidden" else "visible"
            for row in rows:
                sheet.append(row)
        workbook.save(buffer := io.BytesIO())
        return buffer.getvalue()

    return make
