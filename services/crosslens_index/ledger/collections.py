"""Collections and their settings."""

import time
import uuid
from typing import Any

from google.protobuf.timestamp_pb2 import Timestamp
from sqlalchemy import Connection, Row, bindparam, delete, func, insert, select, update

from crosslens import names
from crosslens.errors import NotFoundError
from crosslens.inference.models import DEFAULT_MODEL, find_model
from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens.signals.stored import default_signals
from crosslens.v1.collections_pb2 import Collection
from crosslens_index.ledger import field_sets, sources
from crosslens_index.ledger.tables import PENDING, collections, items

type AnyRow = Row[*tuple[Any, ...]]

_BY_NAME = select(collections).where(collections.c.name == bindparam("name"))


def timestamp(seconds: float) -> Timestamp:
    return Timestamp(seconds=int(seconds), nanos=int(seconds % 1 * 1000) * 1_000_000)


def find(db: Connection, name: str) -> AnyRow | None:
    return db.execute(_BY_NAME, {"name": name}).first()


def get(db: Connection, name: str) -> AnyRow:
    row = find(db, name)
    if row is None:
        known = db.scalars(select(collections.c.name).order_by(collections.c.name).limit(10)).all()
        way_out = f"there are: {', '.join(known)}" if known else "ingest something first"
        raise NotFoundError(f'there is no collection "{name}"; {way_out}')
    return row


def settings_of(row: AnyRow) -> CollectionSettings:
    settings = CollectionSettings.FromString(row.settings)
    settings.generation = row.generation
    return settings


def settings_by_id(db: Connection, collection_id: str, *, lock: bool = False) -> CollectionSettings:
    query = select(collections).where(collections.c.id == collection_id)
    row = db.execute(query.with_for_update() if lock else query).first()
    if row is None:
        raise NotFoundError("the collection has just been deleted")
    return settings_of(row)


def name_of(db: Connection, collection_id: str) -> str:
    return str(db.scalar(select(collections.c.name).where(collections.c.id == collection_id)))


def new_settings(model_name: str = "") -> CollectionSettings:
    model = find_model(model_name or DEFAULT_MODEL)
    return CollectionSettings(
        id=uuid.uuid4().hex, model=model.name, dimensions=model.dimensions, signals=default_signals(), last_version=1
    )


def create(db: Connection, name: str, settings: CollectionSettings) -> AnyRow:
    field_sets.align(db, name, settings)
    values = {"id": settings.id, "name": name, "settings": settings.SerializeToString(), "create_time": time.time()}
    db.execute(insert(collections), values)
    return get(db, name)


def get_or_create(db: Connection, name: str) -> AnyRow:
    return find(db, name) or create(db, name, new_settings())


def remove(db: Connection, collection_id: str) -> None:
    db.execute(delete(collections).where(collections.c.id == collection_id))


def save_settings(db: Connection, settings: CollectionSettings) -> None:
    db.execute(update(collections).where(collections.c.id == settings.id).values(settings=settings.SerializeToString()))


def count_searchable(db: Connection, collection_id: str, gained: int) -> None:
    if gained:
        searchable = collections.c.searchable + gained
        db.execute(update(collections).where(collections.c.id == collection_id).values(searchable=searchable))


def counts(db: Connection, collection_id: str) -> tuple[int, int]:
    """How many items can be found, and how many writes are pending. Only the rows of the latter are read."""
    searchable = select(collections.c.searchable).where(collections.c.id == collection_id).scalar_subquery()
    leaving = func.count().filter(items.c.searchable, items.c.record.is_(None))
    query = select(searchable - leaving, func.count()).where(items.c.collection_id == collection_id, PENDING)
    found, pending = db.execute(query).one()
    return found or 0, pending


def ids(db: Connection) -> set[str]:
    return set(db.scalars(select(collections.c.id)))


def page(db: Connection, after: str, limit: int) -> list[AnyRow]:
    return list(db.execute(select(collections).where(collections.c.name > after).order_by("name").limit(limit)))


def describe(db: Connection, row: AnyRow) -> Collection:
    settings = settings_of(row)
    item_count, pending_count = counts(db, row.id)
    return Collection(
        name=names.collection_name(row.name),
        model=settings.model,
        signals=sorted(settings.signals),
        coming_signals=sorted(settings.coming),
        coming_model=settings.coming_model,
        sources=sources.of(db, row.id),
        item_count=item_count,
        tuning=settings.tuning,
        pending_count=pending_count,
        create_time=timestamp(row.create_time),
    )
