"""Reading a catalogue: one pass to learn its columns, and one to yield its entries."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from crosslens_intake.sources.catalogue.formats.delimited import read_delimited
from crosslens_intake.sources.catalogue.formats.jsonl import read_jsonl
from crosslens_intake.sources.catalogue.ids import DerivedIds, SeenIds
from crosslens_intake.sources.catalogue.remarks import Remarks
from crosslens_intake.sources.catalogue.roles import assign_roles, is_known_name
from crosslens_intake.sources.catalogue.rows import BadRowError, Format, Piece, Remark, Row, file_name, origin, refusal
from crosslens_intake.sources.catalogue.schema import Content, Schema
from crosslens_intake.sources.catalogue.survey import survey_columns
from crosslens_intake.sources.findings import Entry, Finding, Notice, Unreadable

_FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), Format(read_delimited, typed=False)),
    **dict.fromkeys((".jsonl", ".ndjson"), Format(read_jsonl, typed=True)),
}
SUFFIXES = frozenset(_FORMATS)


def read_catalogue(path: Path, columns: Mapping[str, str]) -> Iterator[Finding]:
    """A notice of which column was taken for what, then a finding for each row, then notices about odd rows.

    `columns` maps roles to the column names that the user chose. A problem with the whole file raises
    `InvalidArgumentError` before anything is yielded.
    """
    format_ = _FORMATS.get(path.suffix.lower())
    if format_ is None:
        raise refusal(path, f"not a known kind of catalogue; save it as one of {', '.join(sorted(SUFFIXES))}")
    read = partial(format_.read, path, partial(is_known_name, overrides=columns))

    surveys = survey_columns(_rows(read()))
    if not surveys:
        raise refusal(path, _why_empty(read()))
    roles = assign_roles(path, {name: survey.example for name, survey in surveys.items()}, columns)
    schema = Schema(path, roles, surveys, typed=format_.typed)
    derived = DerivedIds(path, () if roles.id else _contents(schema, _rows(read())))

    yield Notice(f"{file_name(path)}: {schema.describe()}")
    yield from _findings(path, read(), schema, derived.of)


def _findings(
    path: Path, pieces: Iterable[Piece], schema: Schema, derive_id: Callable[[Content], str]
) -> Iterator[Finding]:
    seen, remarks = SeenIds(), Remarks(path)
    for remark in schema.remarks():
        remarks.add(remark)
    for piece in pieces:
        if isinstance(piece, Remark):
            remarks.add(piece)
        elif isinstance(piece, Unreadable):
            yield piece
        else:
            try:
                content = schema.content(piece, remarks.add)
                id_ = content.id or derive_id(content)
                if seen.is_new(id_, piece.number, content):
                    yield Entry(id_, content.fields, content.pictures, origin(path, piece.number))
                else:
                    remarks.add(Remark(piece.number, "left out, being the same as an earlier row"))
            except BadRowError as error:
                yield Unreadable(origin(path, piece.number), str(error))
    yield from remarks.notices()


def _rows(pieces: Iterable[Piece]) -> Iterator[Row]:
    return (piece for piece in pieces if isinstance(piece, Row))


def _contents(schema: Schema, rows: Iterable[Row]) -> Iterator[Content]:
    for row in rows:
        with suppress(BadRowError):  # the last pass reports it
            yield schema.content(row, lambda _: None)


def _why_empty(pieces: Iterable[Piece]) -> str:
    for piece in pieces:
        if isinstance(piece, Unreadable):
            return f"no row can be read; the first is {piece.origin}: {piece.reason}"
    return "the file holds no items; check that the export finished"
