"""Reading a catalogue: one pass to learn its columns, and one to yield its entries."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from tempfile import SpooledTemporaryFile

from crosslens.errors import InvalidArgumentError
from crosslens.limits import MEGABYTE
from crosslens_intake.sources.catalogue.formats.suffixes import FORMATS, format_of
from crosslens_intake.sources.catalogue.ids import DerivedIds, SeenIds
from crosslens_intake.sources.catalogue.remarks import Remarks
from crosslens_intake.sources.catalogue.roles import assign_roles, check_roles, chosen_columns, is_known_name
from crosslens_intake.sources.catalogue.rows import BadRowError, Piece, Remark, Row, file_name, origin, refusal
from crosslens_intake.sources.catalogue.schema import Content, Schema
from crosslens_intake.sources.catalogue.shops.export import Export
from crosslens_intake.sources.catalogue.shops.shopify import Shopify
from crosslens_intake.sources.catalogue.shops.woocommerce import WooCommerce
from crosslens_intake.sources.catalogue.spool import Spool, rows_among
from crosslens_intake.sources.catalogue.survey import survey_columns
from crosslens_intake.sources.findings import Entry, Finding, Notice, Unreadable

SUFFIXES = frozenset(FORMATS)
_EXPORTS: tuple[type[Export], ...] = (Shopify, WooCommerce)
_CHECKED_ROWS = 10_000


def read_catalogue(path: Path, columns: Mapping[str, str], former: Path | None = None) -> Iterator[Finding]:
    """A notice of which column was taken for what, then a finding for each row, then notices about odd rows.

    `columns` maps roles to the column names that the user chose. `former` is where the file was before it was moved.
    A problem with the whole file raises `InvalidArgumentError` before anything is yielded.
    """
    typed = format_of(path).typed
    pieces, export = _pieces(path, columns), None
    if not typed:
        pieces, export = _with_products_joined(path, pieces, columns)
    with SpooledTemporaryFile(32 * MEGABYTE) as scratch:
        spool = Spool(scratch)
        surveys = survey_columns(spool.fill(pieces), typed=typed)
        if not surveys:
            raise refusal(path, _why_empty(spool))
        examples = {name: survey.example for name, survey in surveys.items()}
        roles = export.roles if export else assign_roles(path, examples, columns)
        schema = Schema(roles, surveys, export.renamed if export else {}, typed=typed)
        ids = DerivedIds(path, () if roles.id else _contents(schema, spool, path))
        former_ids = DerivedIds(former, _contents(schema, spool, former)) if former and not roles.id else None

        parts = (export.describe(), schema.describe(), export.describe_left_out()) if export else (schema.describe(),)
        yield Notice(f"{file_name(path)}: {'; '.join(filter(None, parts))}")
        yield from _findings(path, spool, schema, ids, former_ids)


def check_catalogue(path: Path, columns: Mapping[str, str]) -> None:
    """Raises `InvalidArgumentError` for a role or a column name that the first rows show to be wrong.

    Where rows name their own columns, a later one may bring the name. That is left to `read_catalogue`.
    """
    if not columns:
        return
    rows = rows_among(_pieces(path, columns))
    names: dict[str, None] = {}
    for row in islice(rows, _CHECKED_ROWS):
        known = len(names)
        names.update(dict.fromkeys(row.names))
        if len(names) > known:
            with suppress(InvalidArgumentError):
                chosen_columns(path, columns, names)
                return
    if names and (format_of(path).has_header or next(rows, None) is None):
        chosen_columns(path, columns, names)


def _pieces(path: Path, columns: Mapping[str, str]) -> Iterator[Piece]:
    check_roles(path, columns)
    return format_of(path).read(path, partial(is_known_name, overrides=columns))


def _with_products_joined(
    path: Path, pieces: Iterator[Piece], columns: Mapping[str, str]
) -> tuple[Iterator[Piece], Export | None]:
    head = []
    for piece in pieces:
        head.append(piece)
        if isinstance(piece, Row):
            for kind in _EXPORTS:
                if kind.recognises(piece.names):
                    export = kind(path, piece, columns)
                    return export.join(chain(head, pieces)), export
            break
    return chain(head, pieces), None


def _findings(
    path: Path, pieces: Iterable[Piece], schema: Schema, ids: DerivedIds, former_ids: DerivedIds | None
) -> Iterator[Finding]:
    seen, remarks = SeenIds(), Remarks(path)
    for remark in schema.remarks():
        remarks.add(remark)
    for piece in pieces:
        if isinstance(piece, Remark):
            remarks.add(piece)
        elif not isinstance(piece, Row):
            yield piece
        else:
            try:
                content = schema.content(piece, ids.folder, remarks.add)
                id_ = content.id or ids.of(content)
                if not seen.is_new(id_, piece.place, content):
                    remarks.add(Remark(piece.place, "left out, being the same as an earlier row"))
                    continue
                former_id = former_ids.of(schema.content(piece, former_ids.folder, _ignore)) if former_ids else ""
                where = origin(path, piece.place)
                yield Entry(id_, content.fields, content.pictures, where, "" if former_id == id_ else former_id)
            except BadRowError as error:
                yield Unreadable(origin(path, piece.place), str(error))
    yield from remarks.notices()


def _contents(schema: Schema, pieces: Iterable[Piece], path: Path) -> Iterator[Content]:
    folder = str(path.parent)
    for row in rows_among(pieces):
        with suppress(BadRowError):  # the last pass reports it
            yield schema.content(row, folder, _ignore)


def _ignore(_: Remark) -> None:
    """For passes whose remarks the last one makes too."""


def _why_empty(pieces: Iterable[Piece]) -> str:
    for piece in pieces:
        if isinstance(piece, Unreadable):
            return f"no row can be read; the first is {piece.origin}: {piece.reason}"
    return "the file holds no items; check that the export finished"
