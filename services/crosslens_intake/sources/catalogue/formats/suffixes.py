"""Which reader takes which suffix."""

from collections.abc import Iterator
from pathlib import Path

from crosslens_intake.sources.catalogue.formats.delimited import read_delimited
from crosslens_intake.sources.catalogue.formats.feed import read_feed
from crosslens_intake.sources.catalogue.formats.json_document import read_json
from crosslens_intake.sources.catalogue.formats.jsonl import read_jsonl
from crosslens_intake.sources.catalogue.rows import Format, IsKnownName, Piece, refusal


# These two load native libraries, which most runs never need.
def _read_workbook(path: Path, is_known: IsKnownName) -> Iterator[Piece]:
    from crosslens_intake.sources.catalogue.formats.workbook import read_workbook

    return read_workbook(path, is_known)


def _read_parquet(path: Path, is_known: IsKnownName) -> Iterator[Piece]:
    from crosslens_intake.sources.catalogue.formats.parquet import read_parquet

    return read_parquet(path, is_known)


FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), Format(read_delimited, typed=False, has_header=True)),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), Format(_read_workbook, typed=False, has_header=True)),
    **dict.fromkeys((".jsonl", ".ndjson"), Format(read_jsonl, typed=True)),
    ".json": Format(read_json, typed=True),
    ".parquet": Format(_read_parquet, typed=True, has_header=True),
    **dict.fromkeys((".xml", ".rss", ".atom"), Format(read_feed, typed=False)),
}


def format_of(path: Path) -> Format:
    if format_ := FORMATS.get(path.suffix.lower()):
        return format_
    raise refusal(path, f"not a known kind of catalogue; save it as one of {', '.join(sorted(FORMATS))}")
