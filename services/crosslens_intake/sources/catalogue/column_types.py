"""Choosing one type for each column, from its survey."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

from crosslens.fields import Value
from crosslens_intake.sources.catalogue.rows import Place, Remark, quoted
from crosslens_intake.sources.catalogue.survey import BOOLEANS, ColumnSurvey, Shape
from crosslens_intake.sources.catalogue.values.dates import read_date
from crosslens_intake.sources.catalogue.values.numbers import Readings, read_number, read_price

_SHAPES = {
    "numbers": {Shape.WHOLE_NUMBER, Shape.DECIMAL_POINT, Shape.DECIMAL_COMMA, Shape.EITHER_MARK},
    "dates": {Shape.DATE, Shape.DAY_FIRST, Shape.MONTH_FIRST, Shape.EITHER_ORDER},
    "booleans": {Shape.BOOLEAN},
}
_CODE_NAME = re.compile(r"(?:^|[\W_])(?:id|sku|ean|gtin|upc|isbn|mpn|zip|phone|version|(?:bar|post|zip)?code)\d*$")
_DATE_NAME = re.compile(r"(?:^|_)(?:date|added|created|updated|modified|released)(?:_|$)")
_PRICE_NAME = re.compile(r"(?:^|_)price$")
_SERIAL_DATE = re.compile(r"[345]\d{4}")
_remembered = lru_cache(maxsize=4096)


@dataclass(frozen=True)
class ColumnType:
    kind: str
    convert: Callable[[str], Value] | None = None
    """Gives None for a text that is not of this type. Text needs no converting."""
    remark: Remark | None = None


TEXT = ColumnType("text")


def decimal_mark(shapes: Collection[Shape]) -> str | None:
    """The mark that these shapes show to be in use, if they agree."""
    point, comma = Shape.DECIMAL_POINT in shapes, Shape.DECIMAL_COMMA in shapes
    return None if point == comma else "." if point else ","


def file_decimal_mark(surveys: Iterable[ColumnSurvey]) -> str | None:
    return decimal_mark({shape for survey in surveys if not survey.texts for shape in survey.price_firsts})


def column_type(name: str, survey: ColumnSurvey, file_mark: str | None, *, typed: bool) -> ColumnType:
    """The type that every cell of the column has. In a `typed` format a text can only turn out to be a date."""
    if _CODE_NAME.search(name):
        return TEXT
    if _PRICE_NAME.search(name) and survey.price_firsts and not survey.texts:
        return price_type(name, survey, file_mark)
    counts: dict[Shape, int] = {
        shape: count for shape, count in survey.counts.items() if shape is not Shape.PLACEHOLDER
    }
    if typed and counts and counts.keys() <= _SHAPES["numbers"]:
        place, text = min(survey.firsts[shape] for shape in counts)
        cause = f"{quoted(name)} holds numbers stored as text; to filter by range, write them without quotes"
        return ColumnType("text", remark=Remark(place, cause, text))
    for kind in ("dates",) if typed else _SHAPES:
        if 2 * sum(counts.get(shape, 0) for shape in _SHAPES[kind]) <= sum(counts.values()):
            continue
        if misfits := counts.keys() - _SHAPES[kind]:
            place, text = min(survey.firsts[shape] for shape in misfits)
            cause = f"{quoted(name)} is kept as text, since this value is unlike its other {kind}"
            return ColumnType("text", remark=Remark(place, cause, text))
        if kind == "dates":
            return _dates(name, survey)
        if kind == "booleans":
            return ColumnType(kind, lambda text: BOOLEANS.get(text.lower()))
        return _serial_dates(name, survey) or _numbers(name, survey.firsts, read_number, file_mark or ".")
    return TEXT


def price_type(name: str, survey: ColumnSurvey, file_mark: str | None) -> ColumnType:
    """With nothing else to go by, `1.299` and `1,299` are both 1299: few currencies have three decimals."""
    _, unclear = survey.price_firsts.get(Shape.EITHER_MARK, (Place(0), ""))
    likely_mark = "," if re.search(r"\d\.\d", unclear) else "."
    return _numbers(name, survey.price_firsts, read_price, file_mark or likely_mark)


def _numbers(
    name: str, firsts: dict[Shape, tuple[Place, str]], read: Callable[[str], Readings], likely_mark: str
) -> ColumnType:
    shown_mark = decimal_mark(firsts)
    mark = shown_mark or likely_mark
    remark = None
    if Shape.EITHER_MARK in firsts and not shown_mark:
        place, text = firsts[Shape.EITHER_MARK]
        remark = Remark(
            place,
            f"{quoted(name)} does not show whether its decimal mark is a point or a comma, and this value is read "
            f"as {read(text).prefer(mark)}; if that is wrong, write it with four decimals or no thousands mark",
            text,
        )
    return ColumnType("numbers", _remembered(lambda text: read(text).prefer(mark)), remark)


def _dates(name: str, survey: ColumnSurvey) -> ColumnType:
    day_first, month_first = Shape.DAY_FIRST in survey.firsts, Shape.MONTH_FIRST in survey.firsts
    if Shape.EITHER_ORDER in survey.firsts and day_first == month_first:
        place, text = survey.firsts[Shape.EITHER_ORDER]
        cause = f"{quoted(name)} is kept as text, since the day or the month may come first; write dates as 2024-01-31"
        return ColumnType("text", remark=Remark(place, cause, text))

    def convert(text: str) -> str | None:
        readings = read_date(text)
        return readings.day_first or readings.month_first if day_first else readings.month_first

    return ColumnType("dates", _remembered(convert))


def _serial_dates(name: str, survey: ColumnSurvey) -> ColumnType | None:
    place, text = survey.firsts.get(Shape.WHOLE_NUMBER, (Place(0), ""))
    if not (_DATE_NAME.search(name) and _SERIAL_DATE.fullmatch(text)):
        return None
    cause = f"{quoted(name)} is read as numbers, but may be a spreadsheet's day counts; if so, format it as dates"
    return ColumnType("numbers", lambda text: read_number(text).prefer("."), Remark(place, cause, text))
