"""The fields that summaries have asked for, read from the ledger once for each item and kept until it changes."""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import repeat

import numpy as np
from cachetools import LRUCache

from crosslens.fields import Fields
from crosslens.filters.tree import Filter
from crosslens.internal.v1.points_pb2 import SummariseRequest, Summary
from crosslens_index.summaries.columns import Codes, Column
from crosslens_index.summaries.variants import Narrowing, names_in_variants

type Reader = Callable[[Sequence[str]], Iterable[tuple[str, Fields]]]
"""Gives the fields of those of the items that have not been deleted."""

_UNREAD, _DELETED = -1, -2
_BYTES_PER_ROW = 150
_READ_PER_TURN = 1024
_LEAST_WEAR = 10_000
_NARROWED_KEPT = 300_000
_LONG_LIST, _ROWS_KEPT = 5000, 2_000_000


class Table:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._rows: dict[str, int] = {}
        self._columns: dict[str, tuple[Column, Codes]] = {}
        self._shapes: dict[frozenset[str], int] = {}
        """A code for each set of names that an item's variants have."""
        self._shape_of: Codes = np.empty(0, np.int32)
        self._narrowed = LRUCache[tuple[Filter, tuple[str, ...]], dict[str, tuple[int, ...]]](_NARROWED_KEPT, len)
        self._long_lists = LRUCache[int, tuple[Sequence[str], Codes]](_ROWS_KEPT, lambda kept: len(kept[1]))
        """The rows of selections, by their identity. Holding a selection keeps that from being another's."""
        self._wear = 0

    def bytes(self) -> int:
        with self._lock:
            columns = sum(column.bytes + codes.nbytes for column, codes in self._columns.values())
            return _BYTES_PER_ROW * len(self._rows) + columns

    def forget(self, items: set[str]) -> bool:
        """Whether the table is still worth keeping. Values and items that have gone stay in it."""
        with self._lock:
            rows = [self._rows[item] for item in items if item in self._rows]
            for codes in (self._shape_of, *(codes for _, codes in self._columns.values())):
                codes[rows] = _UNREAD
            for known in self._narrowed.values():
                for item in known.keys() & items:
                    del known[item]
            self._wear += len(rows)
            return self._wear < max(len(self._rows) // 2, _LEAST_WEAR)

    def summarise(self, items: Sequence[str], request: SummariseRequest, narrowing: Narrowing, read: Reader) -> Summary:
        fields = [*request.facets, *filter(None, [request.sort_field])]
        with self._lock:
            rows = self._rows_of(items)
            for field in set(fields).difference(self._columns):
                self._columns[field] = Column(field), np.full(len(self._shape_of), _UNREAD, np.int32)
            unread = sorted(self._unread(items, rows, fields))  # In the order of the ledger's index.
        # A long read takes turns with other summaries, and those that need the same items share the work.
        for start in range(_READ_PER_TURN, len(unread), _READ_PER_TURN):
            some = unread[start : start + _READ_PER_TURN]
            with self._lock:
                self._fill(self._unread(some, self._rows_of(some), fields), fields, read)
            time.sleep(0.001)
        with self._lock:
            self._fill(self._unread(items, rows, fields), fields, read)
            kept = {field: self._columns[field] for field in fields}
            live = np.flatnonzero(self._shape_of[rows] != _DELETED)
            rows = rows[live]
            found = {field: codes[rows] for field, (_, codes) in kept.items()}
            shapes = [code for names, code in self._shapes.items() if narrowing.picks_among(names)]
            if len(places := np.flatnonzero(np.isin(self._shape_of[rows], shapes))):
                narrowed = self._narrow([items[n] for n in live[places].tolist()], tuple(kept), narrowing, read)
                for field, codes in zip(kept, zip(*narrowed, strict=True), strict=True):
                    found[field][places] = codes

            summary = Summary(total=len(rows), facets=[kept[field][0].facet(found[field]) for field in request.facets])
            if field := request.sort_field:
                order = kept[field][0].order(found[field], descending=request.descending)
                summary.ids.extend(items[n] for n in live[order[: request.limit]].tolist())
            return summary

    def _narrow(
        self, items: Sequence[str], fields: tuple[str, ...], narrowing: Narrowing, read: Reader
    ) -> list[tuple[int, ...]]:
        """Each item's codes under the fields, for those of its variants that pass the filter."""
        known, columns = self._narrowed.pop((narrowing.filter, fields), {}), [self._columns[f][0] for f in fields]
        for item, whole in read([item for item in items if item not in known]):
            passing = narrowing(item, whole)
            known[item] = tuple(column.code_of(passing) for column in columns)
        if 0 < len(known) <= _NARROWED_KEPT:
            self._narrowed[narrowing.filter, fields] = known
        just_deleted = tuple(column.code_of({}) for column in columns)
        return [known.get(item, just_deleted) for item in items]

    def _rows_of(self, items: Sequence[str]) -> Codes:
        if id(items) in self._long_lists:
            return self._long_lists[id(items)][1]
        rows = np.fromiter(map(self._rows.get, items, repeat(-1)), np.int32, len(items))
        for n in np.flatnonzero(rows < 0).tolist():
            rows[n] = self._rows[sys.intern(items[n])] = len(self._rows)
        if len(self._rows) > len(self._shape_of):
            more = np.full(len(self._rows) * 5 // 4 - len(self._shape_of), _UNREAD, np.int32)
            self._shape_of = np.append(self._shape_of, more)
            self._columns = {
                field: (column, np.append(codes, more)) for field, (column, codes) in self._columns.items()
            }
        if isinstance(items, tuple) and _LONG_LIST <= len(items) <= _ROWS_KEPT:
            self._long_lists[id(items)] = items, rows
        return rows

    def _unread(self, items: Sequence[str], rows: Codes, fields: Sequence[str]) -> list[str]:
        lacking = np.any([self._columns[field][1][rows] == _UNREAD for field in fields], axis=0)
        return [items[n] for n in np.flatnonzero(lacking).tolist()]

    def _fill(self, items: Sequence[str], names: Sequence[str], read: Reader) -> None:
        columns = [self._columns[name] for name in dict.fromkeys(names)]
        deleted = set(items)
        for item, fields in read(items):
            deleted.remove(item)
            row = self._rows[item]
            self._shape_of[row] = self._shapes.setdefault(names_in_variants(fields), len(self._shapes))
            for column, codes in columns:
                codes[row] = column.code_of(fields)
        self._shape_of[[self._rows[item] for item in deleted]] = _DELETED
