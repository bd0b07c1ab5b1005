"""The first pass over a catalogue: what kinds of value each column holds."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache

from crosslens.fields import Value
from crosslens.priority import give_way
from crosslens_intake.sources.catalogue.rows import Place, Row
from crosslens_intake.sources.catalogue.values.dates import read_date
from crosslens_intake.sources.catalogue.values.numbers import Readings, read_number, read_price
from crosslens_intake.sources.catalogue.values.text import tidy

BOOLEANS = {"true": True, "false": False, "yes": True, "no": False}
_PLACEHOLDER = re.compile(r"n/?a|nan|null|none|[-–—?]+|[-+]?inf(?:inity)?|#(?:n/a|[a-z/0]+[!?])", re.IGNORECASE)
_PLAINLY_TEXT = 100
"""After this many cells of text, a column is text beyond doubt and its other cells need no look."""


class Shape(Enum):
    TEXT = auto()
    PLACEHOLDER = auto()
    """`n/a`, `NaN`, `#DIV/0!` and the like."""
    BOOLEAN = auto()
    WHOLE_NUMBER = auto()
    DECIMAL_POINT = auto()
    DECIMAL_COMMA = auto()
    EITHER_MARK = auto()
    DATE = auto()
    DAY_FIRST = auto()
    MONTH_FIRST = auto()
    EITHER_ORDER = auto()

    __hash__ = object.__hash__  # Enum's own hash is Python code, and this runs for every cell


@dataclass
class ColumnSurvey:
    example: Value = None
    counts: Counter[Shape] = field(default_factory=Counter)
    firsts: dict[Shape, tuple[Place, str]] = field(default_factory=dict)
    """The first row and text of each shape."""
    price_firsts: dict[Shape, tuple[Place, str]] = field(default_factory=dict)
    """The same for texts that are numbers once their currency is removed."""
    texts: int = 0

    def add(self, place: Place, cell: Value, *, typed: bool) -> None:
        if isinstance(cell, str):
            if not cell.strip():
                return
            self._count(place, cell, *_shapes(cell))
        elif isinstance(cell, tuple):
            for part in cell:
                self.add(place, part, typed=typed)
        elif isinstance(cell, float) and not typed:
            # A spreadsheet's number leaves no doubt, and says nothing of the decimal mark in the texts around it.
            self._count(place, str(cell), Shape.WHOLE_NUMBER, Shape.WHOLE_NUMBER)
        if self.example is None and cell != []:
            self.example = cell

    def _count(self, place: Place, text: str, shape: Shape, price_shape: Shape) -> None:
        self.counts[shape] += 1
        if shape not in self.firsts:
            self.firsts[shape] = place, tidy(text)
        if price_shape is Shape.TEXT:
            self.texts += shape is Shape.TEXT
        elif price_shape not in self.price_firsts:
            self.price_firsts[price_shape] = place, tidy(text)


def survey_columns(rows: Iterable[Row], *, typed: bool) -> dict[str, ColumnSurvey]:
    """Variants are surveyed with the products, so that a field has one type in both."""
    surveys: dict[str, ColumnSurvey] = defaultdict(ColumnSurvey)
    for product in rows:
        give_way()
        for row in (product, *product.variants):
            for name, cell in zip(row.names, row.cells, strict=True):
                if (survey := surveys[name]).texts < _PLAINLY_TEXT:
                    survey.add(row.place, cell, typed=typed)
    return dict(surveys)


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(text))


def _shapes(text: str) -> tuple[Shape, Shape]:
    """The text's shape in an ordinary column, and in a column of prices."""
    if len(text) < 16 and text.isascii() and text.isdigit() and text[0] != "0":
        return Shape.WHOLE_NUMBER, Shape.WHOLE_NUMBER
    text = tidy(text)
    return _short_text_shapes(text) if len(text) < 60 else (Shape.TEXT, Shape.TEXT)


@lru_cache(maxsize=16384)
def _short_text_shapes(text: str) -> tuple[Shape, Shape]:
    if (shape := _number_shape(read_number(text))) is not Shape.TEXT:
        return shape, shape
    return _other_shape(text), _number_shape(read_price(text))


def _number_shape(readings: Readings) -> Shape:
    if readings.point is None:
        return Shape.TEXT if readings.comma is None else Shape.DECIMAL_COMMA
    if readings.comma is None:
        return Shape.DECIMAL_POINT
    return Shape.WHOLE_NUMBER if readings.point == readings.comma else Shape.EITHER_MARK


def _other_shape(text: str) -> Shape:
    if text.lower() in BOOLEANS:
        return Shape.BOOLEAN
    if not text or is_placeholder(text):
        return Shape.PLACEHOLDER
    day_first, month_first = read_date(text)
    if day_first is None:
        return Shape.TEXT if month_first is None else Shape.MONTH_FIRST
    if month_first is None:
        return Shape.DAY_FIRST
    return Shape.DATE if day_first == month_first else Shape.EITHER_ORDER
