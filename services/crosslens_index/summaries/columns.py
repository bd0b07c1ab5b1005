"""One field of many items, with a number standing for each distinct list of values."""

import heapq
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crosslens.field_values import Plain, sameness, sort_key, spelling, values_at
from crosslens.fields import Fields
from crosslens.v1.search_pb2 import Facet, FacetValue

type Codes = NDArray[np.int32]

_VALUES_SHOWN = 100
_PLAIN = (str, int, float)
_BYTES_PER_VALUE, _BYTES_PER_CHARACTER = 500, 3


class _Value(NamedTuple):
    key: tuple[bool, float, str]
    plain: Plain


class Column:
    def __init__(self, field: str) -> None:
        self.field = field
        self.bytes = 0
        self._codes: dict[str, int] = {}
        self._values: list[dict[str, _Value]] = []
        """For each code, its values by their sameness."""

    def code_of(self, fields: Fields) -> int:
        held = fields.get(self.field)
        if "variants" in fields or not isinstance(held, _PLAIN):
            held = values_at(fields, self.field)
        # By its spelling, since Python holds true to be the same as 1.
        if (text := repr(held)) not in self._codes:
            values = values_at(fields, self.field)
            self._codes[text] = len(self._values)
            self._values.append({sameness(value): _Value(sort_key(value), value) for value in values})
            self.bytes += _BYTES_PER_VALUE * len(values) + _BYTES_PER_CHARACTER * len(text)
        return self._codes[text]

    def facet(self, codes: Codes) -> Facet:
        """A value is spelt as the first item that has it spells it."""
        counts: Counter[str] = Counter()
        shown: dict[str, _Value] = {}
        times, firsts = np.bincount(codes), np.full(len(self._values), len(codes))
        np.minimum.at(firsts, codes, np.arange(len(codes)))
        present = np.flatnonzero(times)
        present = present[np.argsort(firsts[present])]
        for code, count in zip(present.tolist(), times[present].tolist(), strict=True):
            for same, value in self._values[code].items():
                counts[same] += count
                shown.setdefault(same, value)
        commonest = heapq.nsmallest(_VALUES_SHOWN, counts, key=lambda same: (-counts[same], shown[same].key))
        values = [FacetValue(value=spelling(shown[same].plain), count=counts[same]) for same in commonest]
        numbers = [number for (is_text, number, _), _ in shown.values() if not is_text]
        return Facet(field=self.field, values=values, min=min(numbers, default=None), max=max(numbers, default=None))

    def order(self, codes: Codes, *, descending: bool) -> NDArray[np.intp]:
        """An item with several values sorts by the one that puts it first, and one with none comes last."""
        distinct, which = np.unique(codes, return_inverse=True)
        first = max if descending else min
        keys = [first((value.key for value in self._values[code].values()), default=None) for code in distinct.tolist()]
        ordered = sorted({key for key in keys if key}, reverse=descending)
        places = {key: place for place, key in enumerate([*ordered, None])}
        return np.argsort(np.array([places[key] for key in keys])[which], kind="stable")
