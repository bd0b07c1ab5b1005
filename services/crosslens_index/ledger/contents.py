"""Which items have which bytes, so that thumbnails and the like go when the last item that shows them does."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, insert, select

from crosslens.internal.v1.records_pb2 import Record
from crosslens.records import media_of
from crosslens_index.ledger.items import ItemRow
from crosslens_index.ledger.tables import contents

_NOBODY = ""


def digests_of(row: ItemRow) -> set[str]:
    record = row.record or Record()
    return {
        *(file.digest for file in media_of(record)),
        *(frame.digest for frame in record.frames),
        record.transcript,
    } - {""}


def update(db: Connection, collection_id: str, rows: Sequence[ItemRow]) -> None:
    ours = contents.c.collection_id == collection_id
    theirs = delete(contents).where(ours, contents.c.item_id.in_([row.id for row in rows]))
    had = set(db.scalars(theirs.returning(contents.c.digest)))
    pairs = [(row.id, digest) for row in rows for digest in digests_of(row)]
    if dropped := had - {digest for _, digest in pairs}:
        db.execute(delete(contents).where(ours, contents.c.item_id == _NOBODY, contents.c.digest.in_(dropped)))
        pairs += [(_NOBODY, digest) for digest in dropped]
    if pairs:
        db.execute(insert(contents), [{"collection_id": collection_id, "item_id": i, "digest": d} for i, d in pairs])


def holders(db: Connection, collection_id: str, digest: str, limit: int) -> list[str]:
    holding = contents.c.collection_id == collection_id, contents.c.digest == digest, contents.c.item_id != _NOBODY
    return list(db.scalars(select(contents.c.item_id).where(*holding).limit(limit)))


def any_dropped(db: Connection, collection_id: str) -> bool:
    dropped = select(contents).where(contents.c.collection_id == collection_id, contents.c.item_id == _NOBODY)
    return bool(db.scalar(select(dropped.exists())))


def take_orphans(db: Connection, collection_id: str) -> list[str]:
    """The digests that were dropped and that no item has. Call it only when no batch could be about to use one."""
    ours, other = contents.c.collection_id == collection_id, contents.alias()
    owner = select(other).where(
        other.c.collection_id == collection_id, other.c.digest == contents.c.digest, other.c.item_id != _NOBODY
    )
    orphans = list(db.scalars(select(contents.c.digest).where(ours, contents.c.item_id == _NOBODY, ~owner.exists())))
    db.execute(delete(contents).where(ours, contents.c.item_id == _NOBODY))
    return orphans
