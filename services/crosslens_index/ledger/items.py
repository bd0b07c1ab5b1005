"""Item rows: loading, saving and describing them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, bindparam, insert, select, update

from crosslens import names
from crosslens.internal.v1.records_pb2 import Record
from crosslens.locations import file_path, is_url, printable
from crosslens.records import fields_of
from crosslens.tensors import values_of
from crosslens.v1.items_pb2 import Item, Picture, Vector
from crosslens_index.ledger.collections import AnyRow, timestamp
from crosslens_index.ledger.tables import FAULTY, items

_OF_COLLECTION = items.c.collection_id == bindparam("collection")
_BY_IDS = select(items).where(_OF_COLLECTION, items.c.id.in_(bindparam("ids", expanding=True)))
_BY_IDS_LOCKED = _BY_IDS.order_by(items.c.id).with_for_update()
_UPDATE = update(items).where(_OF_COLLECTION, items.c.id == bindparam("item"))


@dataclass
class ItemRow:
    id: str
    record: Record | None = None
    """None in a tombstone."""
    revision: int = 0
    content_revision: int = 0
    indexed_revision: int = 0
    searchable: bool = False
    errors: list[str] = field(default_factory=list)
    update_time: float = 0
    stored: bool = False

    @property
    def pending(self) -> bool:
        return self.indexed_revision < self.revision

    @property
    def needs_vectors(self) -> bool:
        return self.record is not None and self.indexed_revision < self.content_revision


def load(db: Connection, collection_id: str, ids: Iterable[str], *, lock: bool = False) -> dict[str, ItemRow]:
    """The rows that exist, tombstones too."""
    rows = db.execute(_BY_IDS_LOCKED if lock else _BY_IDS, {"collection": collection_id, "ids": list(ids)})
    return {row.id: _from_sql(row) for row in rows.all()}


def page(db: Connection, collection_id: str, after: str, limit: int, *, faulty: bool = False) -> list[ItemRow]:
    """`faulty` leaves out the items that have no errors."""
    query = select(items).where(items.c.collection_id == collection_id, items.c.id > after, items.c.record.is_not(None))
    query = query.where(FAULTY) if faulty else query
    return [_from_sql(row) for row in db.execute(query.order_by(items.c.id).limit(limit))]


def pages(
    db: Connection, collection_id: str, size: int, after: str = "", *, faulty: bool = False
) -> Iterator[list[ItemRow]]:
    while rows := page(db, collection_id, after, size, faulty=faulty):
        yield rows
        after = rows[-1].id


def any_in(db: Connection, collection_id: str) -> bool:
    return bool(page(db, collection_id, "", 1))


def save(db: Connection, collection_id: str, rows: Sequence[ItemRow]) -> None:
    if new := [_to_sql(row) | {"collection_id": collection_id, "id": row.id} for row in rows if not row.stored]:
        db.execute(insert(items), new)
    if old := [_to_sql(row) | {"collection": collection_id, "item": row.id} for row in rows if row.stored]:
        db.execute(_UPDATE, old)


def mark_searchable(db: Connection, collection_id: str, ids: Sequence[str]) -> None:
    """For locked rows that Qdrant now holds, with no errors. It spares writing their records again."""
    if ids:
        done = {"indexed_revision": items.c.revision, "searchable": True, "errors": []}
        db.execute(update(items).where(items.c.collection_id == collection_id, items.c.id.in_(ids)).values(done))


def describe(collection: str, row: ItemRow, record: Record) -> Item:
    pictures = [Picture(name=names.picture_name(collection, row.id, n)) for n in range(len(record.pictures))]
    recording = (
        Picture(name=f"{names.item_name(collection, row.id)}/recording") if record.HasField("recording") else None
    )
    for picture, stored in (*zip(pictures, record.pictures, strict=True), (recording or Picture(), record.recording)):
        if path := file_path(stored.location):
            picture.path = printable(path)
        elif is_url(stored.location):
            picture.url = stored.location
    return Item(
        name=names.item_name(collection, row.id),
        id=row.id,
        fields=fields_of(record),
        pictures=pictures,
        recording=recording,
        vectors={name: Vector(values=values_of(vector).tolist()) for name, vector in record.vectors.items()},
        source=record.source,
        state=Item.STATE_PENDING if row.pending else Item.STATE_READY if row.searchable else Item.STATE_FAILED,
        errors=() if row.needs_vectors else row.errors,
        update_time=timestamp(row.update_time),
    )


def _from_sql(row: AnyRow) -> ItemRow:
    _, item_id, record, *state = row
    return ItemRow(item_id, None if record is None else Record.FromString(record), *state, stored=True)  # type: ignore[misc]


def _to_sql(row: ItemRow) -> dict[str, object]:
    return {
        "record": None if row.record is None else row.record.SerializeToString(),
        "revision": row.revision,
        "content_revision": row.content_revision,
        "indexed_revision": row.indexed_revision,
        "searchable": row.searchable,
        "errors": row.errors,
        "update_time": row.update_time,
    }
