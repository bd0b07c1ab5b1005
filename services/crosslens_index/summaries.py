"""Counts the values of items' fields, and sorts items by one."""

from collections import Counter
from collections.abc import Iterable, Sequence

from crosslens import limits
from crosslens.field_values import Plain, number_in, sameness, sort_key, spelling, values_at
from crosslens.fields import Fields
from crosslens.internal.v1.points_pb2 import SummariseRequest, Summary
from crosslens.v1.search_pb2 import Facet, FacetValue

_VALUES_SHOWN = 100


class _Tally:
    def __init__(self, field: str) -> None:
        self.field = field
        self._counts: Counter[str] = Counter()
        self._shown: dict[str, Plain] = {}

    def add(self, values: Sequence[Plain]) -> None:
        for key, value in {sameness(value): value for value in values}.items():
            self._counts[key] += 1
            self._shown.setdefault(key, value)

    def facet(self) -> Facet:
        keys = sorted(self._counts, key=lambda key: (-self._counts[key], sort_key(self._shown[key])))[:_VALUES_SHOWN]
        numbers = [number for value in self._shown.values() if (number := number_in(value)) is not None]
        values = [FacetValue(value=spelling(self._shown[key]), count=self._counts[key]) for key in keys]
        return Facet(field=self.field, values=values, min=min(numbers, default=None), max=max(numbers, default=None))


def summarise(items: Iterable[tuple[str, Fields]], request: SummariseRequest) -> Summary:
    """An item with several values sorts by the one that puts it first, and one with none comes last."""
    tallies, total = list(map(_Tally, request.facets)), 0
    keys, lacking = {}, []
    for item_id, fields in items:
        total += 1
        for tally in tallies:
            tally.add(values_at(fields, tally.field))
        if request.sort_field and (values := values_at(fields, request.sort_field)):
            keys[item_id] = (max if request.descending else min)(map(sort_key, values))
        elif request.sort_field:
            lacking.append(item_id)
    ids = [*sorted(keys, key=keys.__getitem__, reverse=request.descending), *lacking]
    return Summary(total=total, facets=[tally.facet() for tally in tallies], ids=ids[: limits.SEARCH_DEPTH])
