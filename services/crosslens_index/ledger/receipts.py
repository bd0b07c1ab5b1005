"""Idempotency keys, so that a write which is sent twice is accepted once."""

import time

from sqlalchemy import Connection, delete, insert, select

from crosslens import limits
from crosslens.errors import InvalidArgumentError
from crosslens_index.ledger.tables import receipts

_KEPT_SECONDS = limits.RECEIPT_DAYS * 24 * 3600


def issue(db: Connection, collection_id: str, key: str, digest: str) -> bool:
    """Whether the key is new."""
    db.execute(delete(receipts).where(receipts.c.time < time.time() - _KEPT_SECONDS))
    known = db.scalar(select(receipts.c.digest).where(receipts.c.collection_id == collection_id, receipts.c.key == key))
    if known is None:
        db.execute(insert(receipts).values(collection_id=collection_id, key=key, digest=digest, time=time.time()))
    elif known != digest:
        raise InvalidArgumentError("idempotency_key", f'"{key}" was used for other writes; give these a new one')
    return known is None
