"""Narrows an item to the variants that pass a filter, by the same conditions that Qdrant is given."""

import operator

from crosslens.fields import Fields
from crosslens.filters.tree import Filter, fields_in
from crosslens_index.stores.conditions import Condition, of_one_row
from crosslens_index.stores.payloads import ROWS, Row, payload_of, variants_in

_BOUNDS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


class Narrowing:
    def __init__(self, filter: Filter) -> None:
        self.filter = filter
        self._names, self._condition = fields_in(filter), of_one_row(filter)

    def picks_among(self, names: frozenset[str]) -> bool:
        """Whether the filter reads any of the names that an item's variants have."""
        return not self._names.isdisjoint(names)

    def __call__(self, item: str, fields: Fields) -> Fields:
        variants = variants_in(fields)
        rows = zip(variants, payload_of(item, fields)[ROWS], strict=False)
        return {**fields, "variants": [variant for variant, row in rows if _holds(self._condition, row)] or variants}


def names_in_variants(fields: Fields) -> frozenset[str]:
    return frozenset(name for variant in variants_in(fields) for name in ("variants", *variant))


def _holds(condition: Condition, row: Row) -> bool:
    """A distance is taken to hold, since the item has passed and variants are seldom in different places."""
    match condition:
        case {"key": key, "match": {"any": wanted}}:
            return not set(wanted).isdisjoint(row.get(key, ()))
        case {"key": key, "range": bounds}:
            given = [(_BOUNDS[side], bound) for side, bound in bounds.items() if bound is not None]
            return any(all(within(value, bound) for within, bound in given) for value in row.get(key, ()))
        case {"should": members}:
            return any(_holds(member, row) for member in members)
        case {"must_not": members}:
            return not any(_holds(member, row) for member in members)
    return all(_holds(member, row) for member in condition.get("must", ()))
