"""Turning a raw row into an item's id, fields and pictures."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from crosslens.fields import Value
from crosslens_intake.sources.catalogue.column_types import TEXT, ColumnType, column_type, file_decimal_mark, price_type
from crosslens_intake.sources.catalogue.names import unused_name
from crosslens_intake.sources.catalogue.roles import Roles, is_description
from crosslens_intake.sources.catalogue.rows import BadRowError, Place, Remark, Row, left_over, quoted
from crosslens_intake.sources.catalogue.survey import ColumnSurvey, is_placeholder
from crosslens_intake.sources.catalogue.values.markup import plain_text
from crosslens_intake.sources.catalogue.values.pictures import picture_uris
from crosslens_intake.sources.catalogue.values.text import tidy

_ROLE_FIELDS = ("title", "description", "price")


@dataclass(slots=True)
class Content:
    id: str | None
    """None where the catalogue has no id column."""
    fields: dict[str, Value]
    pictures: tuple[str, ...]


class Schema:
    def __init__(
        self, roles: Roles, surveys: Mapping[str, ColumnSurvey], renamed: Mapping[str, str], *, typed: bool
    ) -> None:
        """`renamed` gives the field of each column that does not lend its own name."""
        self._roles, self._typed = roles, typed
        file_mark = file_decimal_mark(surveys.values())
        self._price = price_type(roles.price, surveys[roles.price], file_mark) if roles.price else TEXT
        self._price_text = unused_name("price_text", surveys) if "price_text" in surveys else "price_text"
        self._texts = {field: name for field in ("title", "description") if (name := getattr(roles, field))}
        if roles.id and roles.id_is_searched and roles.id not in (*_ROLE_FIELDS, *roles.images, *self._texts.values()):
            self._texts[renamed.get(roles.id, roles.id)] = roles.id
        self._others: dict[str, tuple[str, ColumnType]] = {}
        for name, survey in surveys.items():
            if name not in roles.columns:
                field = renamed.get(name, name)
                # A column that is called `title` but was passed over must not pose as the title.
                field = unused_name(field, surveys) if field in _ROLE_FIELDS else field
                self._others[name] = field, column_type(name, survey, file_mark, typed=typed)
        self._with_markup = ["description", *(f for name, (f, _) in self._others.items() if is_description(name))]

    def describe(self) -> str:
        kinds: dict[str, list[str]] = {}
        for field, type_ in self._others.values():
            if type_.convert:
                kinds.setdefault(type_.kind, []).append(quoted(field))
        typed = (f"{kind} in {', '.join(sorted(fields))}" for kind, fields in sorted(kinds.items()))
        return "; ".join([self._roles.describe(), *typed])

    def remarks(self) -> Iterator[Remark]:
        types = (self._price, *(type_ for _, type_ in self._others.values()))
        return (type_.remark for type_ in types if type_.remark)

    def content(self, row: Row, folder: str, remark: Callable[[Remark], None]) -> Content:
        """Relative picture paths start from `folder`."""
        cells = dict(zip(row.names, row.cells, strict=True))
        if row.overflow:
            self._rejoin(row, cells, remark)
        roles = self._roles
        id_ = _id(roles.id, cells.get(roles.id)) if roles.id else None
        fields = self._fields(row.place, cells, remark)
        if row.variants:
            self._add_variants(row, fields, remark)
        pictures = {uri: None for name in roles.images for uri in _pictures(cells.get(name), folder)}
        if not fields and not pictures:
            raise BadRowError("the row has no text, no other field and no picture; fill it in or remove it")
        return Content(id_, fields, tuple(pictures))

    def _fields(self, place: Place, cells: Mapping[str, Value], remark: Callable[[Remark], None]) -> dict[str, Value]:
        fields: dict[str, Value] = {
            field: text for field, name in self._texts.items() if (text := _text(cells.get(name)))
        }
        if self._roles.price:
            self._add_price(place, cells.get(self._roles.price), fields, remark)
        for name, cell in cells.items():
            if cell is not None and name in self._others:
                field, type_ = self._others[name]
                if (value := self._value(cell, type_)) is not None:
                    fields[field] = value
                elif text := _text(cell):
                    remark(Remark(place, f"{quoted(name)} is taken as empty", text))
        for field in self._with_markup:
            if isinstance(marked_up := fields.get(field), str):
                fields[field] = plain_text(marked_up)
                if not fields[field]:
                    del fields[field]
        return fields

    def _value(self, cell: Value, type_: ColumnType) -> Value:
        if isinstance(cell, tuple):
            return [value for part in cell if (value := self._value(part, type_)) is not None] or None
        if isinstance(cell, float) and not self._typed and not type_.convert:
            return str(cell)
        if not isinstance(cell, str):
            return cell
        if not (text := tidy(cell)):
            return None
        return type_.convert(text) if type_.convert else text

    def _add_variants(self, row: Row, fields: dict[str, Value], remark: Callable[[Remark], None]) -> None:
        variants = [
            self._fields(variant.place, dict(zip(variant.names, variant.cells, strict=True)), remark)
            for variant in row.variants
        ]
        fields["variants"] = variants
        if prices := [price for variant in variants if isinstance(price := variant.get("price"), int | float)]:
            fields["price"] = min(prices)

    def _rejoin(self, row: Row, cells: dict[str, Value], remark: Callable[[Remark], None]) -> None:
        """Unquoted separators most likely belong to a last column of free text. Otherwise cells have shifted."""
        last = row.names[-1]
        if last not in (self._roles.title, self._roles.description, *self._roles.images):
            raise BadRowError(left_over(row))
        cells[last] = f"{cells[last]}{row.overflow}"
        cause = f"more cells than the header has, so the rest is joined to {quoted(last)}; if that is wrong, add quotes"
        remark(Remark(row.place, cause, _text(cells[last])))

    def _add_price(self, place: Place, cell: Value, fields: dict[str, Value], remark: Callable[[Remark], None]) -> None:
        if isinstance(cell, int | float) and not isinstance(cell, bool):
            fields["price"] = cell
        elif self._price.convert and (text := _text(cell)):
            if (price := self._price.convert(text)) is not None:
                fields["price"] = price
            elif is_placeholder(text):
                remark(Remark(place, "the price is taken as empty", text))
            else:
                fields[self._price_text] = text
                remark(Remark(place, f"the price is not a number, so it is kept as {quoted(self._price_text)}", text))


def _pictures(cell: Value, folder: str) -> Iterator[str]:
    is_empty = isinstance(cell, str) and is_placeholder(cell.strip())
    return picture_uris(None if is_empty else cell, folder)


def _id(column: str, cell: Value) -> str:
    if isinstance(cell, bool | list | dict):
        raise BadRowError(f"the id {quoted(cell)} is neither text nor a number")
    if text := _text(cell):
        return text
    raise BadRowError(
        f"the id in {quoted(column)} is empty; fill it in, or choose another column with --column id=NAME"
    )


def _text(value: Value) -> str:
    """Any value as text: a list of paragraphs or an object of translations gives a line for each."""
    if isinstance(value, str):
        return tidy(value)
    if value is None:
        return ""
    if isinstance(value, int | float):
        return str(value).lower()
    parts = value.values() if isinstance(value, Mapping) else value
    return "\n".join(filter(None, map(_text, parts)))
