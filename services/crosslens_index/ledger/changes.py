"""What each recent generation of a collection changed, so that any replica can mend its caches and keep them."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from crosslens_index.ledger.tables import changes, collections

GENERATIONS_KEPT = 1024

_OURS = changes.c.collection_id == bindparam("id")
_BETWEEN = select(changes.c.item_ids, changes.c.words).where(
    _OURS, changes.c.generation > bindparam("old"), changes.c.generation <= bindparam("new")
)


class Changes(NamedTuple):
    items: set[str]
    words: set[str]


def record(db: Connection, collection_id: str, items: Collection[str], words: Collection[str] = ()) -> None:
    """Advance the collection's generation. Its row stays locked, so generations are committed in order."""
    advance = update(collections).where(collections.c.id == collection_id)
    advance = advance.values(generation=collections.c.generation + 1)
    generation = db.execute(advance.returning(collections.c.generation)).scalar_one()
    row = {"collection_id": collection_id, "generation": generation, "item_ids": list(items), "words": list(words)}
    db.execute(insert(changes), row)
    db.execute(
        delete(changes).where(_OURS, changes.c.generation <= generation - GENERATIONS_KEPT), {"id": collection_id}
    )


def between(db: Connection, collection_id: str, old: int, new: int) -> Changes | None:
    """All that changed after generation `old`, up to `new`. None if that is no longer known."""
    if new - old > GENERATIONS_KEPT:
        return None
    rows = db.execute(_BETWEEN, {"id": collection_id, "old": old, "new": new}).all()
    if len(rows) < new - old:
        return None
    return Changes({item for items, _ in rows for item in items}, {word for _, words in rows for word in words})
