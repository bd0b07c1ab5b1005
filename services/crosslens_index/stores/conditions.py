"""Filters as Qdrant conditions, in the shape of its JSON API. Each adapter turns them into its library's objects."""

from collections.abc import Collection
from typing import Any

from crosslens.filters.literals import read_number
from crosslens.filters.tree import (
    EVERYTHING,
    And,
    Equals,
    Exists,
    Filter,
    HasId,
    Near,
    Not,
    Or,
    Range,
    conjuncts,
    fields_in,
)
from crosslens_index.stores.contract import ITEM, PART, point_id
from crosslens_index.stores.payloads import KEYWORDS, ROWS, column, keyword

type Condition = dict[str, Any]

_ANY_ROW = f"{ROWS}[]."


def parts(items: Collection[str] | None, filter: Filter = EVERYTHING, left_out: Collection[str] = ()) -> Condition:
    """Selects the parts of the given items, or of all. It is empty if it selects everything."""
    must = [] if items is None else [_any_of(ITEM, items)]
    must += [] if filter == EVERYTHING else [_passing(filter)]
    must += [{"must_not": [_any_of(ITEM, left_out)]}] if left_out else []
    return {"must": must} if must else {}


def heads(items: Collection[str] | None, filter: Filter) -> Condition:
    which = _any_of(PART, [0]) if items is None else {"has_id": [point_id(item, 0) for item in items]}
    return {"must": [which, parts(None, filter)]}


def of_one_row(filter: Filter) -> Condition:
    return _translate(filter, "")


def _passing(filter: Filter) -> Condition:
    """One and the same row must pass.

    Qdrant's indexes pool an item's rows, and a nested condition, which does not, has to read the payload. So that is
    kept for items whose variants differ in the filter's fields, and that the indexes cannot rule out.
    """
    pooled, names = _translate(filter, _ANY_ROW), sorted(fields_in(filter))
    if not names or (len(conjuncts(filter)) == 1 and _is_choice(conjuncts(filter)[0])):
        return pooled
    varies = _any_of(_ANY_ROW + KEYWORDS, [keyword("varies", (name,)) for name in names])
    one_row = {"nested": {"key": ROWS, "filter": {"must": [of_one_row(filter)]}}}
    cases = [{"must": [pooled], "must_not": [varies]}, {"must": [varies, one_row]}]
    required = [_translate(part, _ANY_ROW) for part in conjuncts(filter) if _is_choice(part)]
    return {"must": [*required, {"should": cases}]}


def _is_choice(filter: Filter) -> bool:
    """Whether it has no AND and no NOT, so that pooled rows pass exactly when one of them does."""
    return all(map(_is_choice, filter.parts)) if isinstance(filter, Or) else not isinstance(filter, And | Not)


def _translate(filter: Filter, prefix: str) -> Condition:
    match filter:
        case And(members):
            return {"must": [_translate(member, prefix) for member in members]}
        case Or(members):
            words = [word for member in members for word in _keywords(member)]
            others = [_translate(member, prefix) for member in members if not _keywords(member)]
            return {"should": [_any_of(prefix + KEYWORDS, words), *others] if words else others}
        case Not(member):
            return {"must_not": [_translate(member, prefix)]}
        case Range(path, kind, gt, gte, lt, lte):
            return {"key": prefix + column(kind, path), "range": {"gt": gt, "gte": gte, "lt": lt, "lte": lte}}
        case Near(path, lat, lon, metres):
            circle = {"center": {"lat": lat, "lon": lon}, "radius": metres}
            return {"key": prefix + column("place", path), "geo_radius": circle}
    return _any_of(prefix + KEYWORDS, _keywords(filter))


def _keywords(filter: Filter) -> list[int]:
    """The keywords of which any one satisfies it, if it is that simple."""
    match filter:
        case Equals(path, text):
            number = read_number(text.strip())
            return [keyword("text", path, text), *([] if number is None else [keyword("number", path, number)])]
        case Exists(path):
            return [keyword("has", path)]
        case HasId(id):
            return [keyword("id", (), id)]
    return []


def _any_of(key: str, values: Collection[str | int]) -> Condition:
    return {"key": key, "match": {"any": list(values)}}
