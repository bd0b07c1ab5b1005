"""The fields of many items, from the ledger."""

from collections.abc import Iterator, Sequence
from itertools import batched

from sqlalchemy import Connection, bindparam, func, select

from crosslens.fields import Fields, from_struct
from crosslens.internal.v1.records_pb2 import Record
from crosslens.records import fields_of
from crosslens_index.ledger.tables import items

_AT_ONCE = 128
"""So many of the largest records still fit in one SQLite value."""

_EACH = select(items.c.record).where(
    items.c.collection_id == bindparam("collection"),
    items.c.id.in_(bindparam("ids", expanding=True)),
    items.c.record.is_not(None),
)
_JOINED = _EACH.with_only_columns(func.group_concat(func.hex(items.c.record)))


def read_fields(db: Connection, collection_id: str, ids: Sequence[str]) -> Iterator[tuple[str, Fields]]:
    """Of those that have not been deleted, in any order."""
    for some in batched(ids, _AT_ONCE):
        for record in map(Record.FromString, _records(db, collection_id, some)):
            yield record.id, from_struct(fields_of(record))


def _records(db: Connection, collection_id: str, ids: Sequence[str]) -> Sequence[bytes]:
    wanted = {"collection": collection_id, "ids": list(ids)}
    if db.dialect.name != "sqlite":
        return db.scalars(_EACH, wanted).all()
    # As one row, since Python's sqlite3 gives up the GIL for each, and a busy process takes milliseconds to return it.
    joined = db.scalar(_JOINED, wanted)
    return list(map(bytes.fromhex, joined.split(","))) if joined else []
