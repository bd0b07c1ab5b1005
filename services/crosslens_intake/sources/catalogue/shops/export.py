"""What the platforms' exports have in common."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

from crosslens.fields import Value
from crosslens_intake.sources.catalogue.names import field_name
from crosslens_intake.sources.catalogue.roles import assign_roles
from crosslens_intake.sources.catalogue.rows import Piece, Place, Row, left_over, listed, origin
from crosslens_intake.sources.catalogue.values.numbers import Number, read_number
from crosslens_intake.sources.findings import Unreadable


class Line(NamedTuple):
    """A row's filled cells, by column name."""

    place: Place
    cells: dict[str, Value]

    def text(self, name: str) -> str:
        return str(self.cells.get(name, "")).strip()

    def number(self, name: str) -> Number | None:
        """However a spreadsheet or a script has respelled it, as in `1.0`."""
        return read_number(self.text(name)).point


class Export(ABC):
    platform: ClassVar[str]
    usual_roles: ClassVar[Mapping[str, Sequence[str]]]
    """The columns of each role, in each spelling that the platform has had."""
    fields: ClassVar[Mapping[str, str]]
    """The field's name, for columns whose own is awkward."""
    plumbing: ClassVar[re.Pattern[str]]
    """Columns that say nothing of the product."""
    structure: ClassVar[re.Pattern[str]]
    """Columns that are used up in joining rows."""

    def __init__(self, path: Path, first: Row, overrides: Mapping[str, str]) -> None:
        self._path = path
        usual = {role: [name for name in names if name in first.names] for role, names in self.usual_roles.items()}
        # A file that was written to be imported has SKUs, but no ids yet.
        usual["id"].sort(key=lambda name: not str(first.cells[first.names.index(name)]).strip())
        chosen = {role: ",".join(names if role == "image" else names[:1]) for role, names in usual.items() if names}
        self.roles = assign_roles(path, dict.fromkeys(first.names), {**chosen, **overrides})
        self.renamed: dict[str, str] = {}
        used = set(first.names)
        for name in first.names:
            if (field := self._field(name)) not in used:
                self.renamed[name] = field
                used.add(field)
        self._taken = {*first.names, *self.fields.values(), "title", "description", "price", "variants"}
        self._kept: dict[str, bool] = {}

    @staticmethod
    @abstractmethod
    def recognises(names: Sequence[str]) -> bool: ...

    @abstractmethod
    def _products(self, lines: list[Line]) -> Iterator[Piece]: ...

    def join(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        """One row for each product. Its rows may be anywhere, so all are held until the file ends."""
        lines = []
        for piece in pieces:
            if not isinstance(piece, Row):
                yield piece
            elif piece.overflow:
                yield Unreadable(origin(self._path, piece.place), left_over(piece))
            else:
                cells = zip(piece.names, piece.cells, strict=True)
                lines.append(Line(piece.place, {name: cell for name, cell in cells if cell != ""}))
        yield from self._products(lines)

    def describe(self) -> str:
        return f"a {self.platform} export, with the rows of each product joined"

    def describe_left_out(self) -> str:
        """Of the columns that `join` has found filled."""
        names = [name for name, kept in self._kept.items() if not kept and self.plumbing.fullmatch(name)]
        return f"left out as the shop's own settings: {listed(names)}" if names else ""

    def _field(self, name: str) -> str:
        return self.fields.get(name, name)

    def _option_name(self, label: str) -> str:
        """An option that is called Type or Price must not pose as that column."""
        name = field_name(label)
        return f"option_{name}" if name in self._taken or self.plumbing.fullmatch(name) else name

    def _product(self, product: Line, variants: Sequence[Line], lines: Sequence[Line]) -> Row:
        """`lines` are all that belong to the product, in the order of their pictures."""
        cells = dict(product.cells)
        for name in self.roles.columns:
            found = [line.cells[name] for line in lines if name in line.cells]
            if name in self.roles.images:
                cells[name] = found
            elif name not in cells:
                # The user may take the id or the title from a column that only variants fill.
                cells[name] = found[0] if found and name in (self.roles.id, self.roles.title) else None
        row = self._row(Line(product.place, cells))
        row.variants = list({repr(variant.cells): self._row(variant) for variant in variants}.values())
        return row

    def _row(self, line: Line) -> Row:
        cells = {name: cell for name, cell in line.cells.items() if self._is_kept(name)}
        return Row(line.place, tuple(cells), list(cells.values()))

    def _is_kept(self, name: str) -> bool:
        if name not in self._kept:
            is_unwanted = self.plumbing.fullmatch(name) or self.structure.fullmatch(name)
            self._kept[name] = name in self.roles.columns or not is_unwanted
        return self._kept[name]
