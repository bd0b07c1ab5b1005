"""API keys, each under the digest of its secret."""

from sqlalchemy import Connection, delete, exists, func, insert, select

from crosslens.errors import AlreadyExistsError, FailedPreconditionError, NotFoundError
from crosslens.internal.v1.keyring_pb2 import StoredKey
from crosslens.v1.keys_pb2 import Key
from crosslens_index.ledger.tables import keys

# The gateway keeps them all in memory.
MOST_KEYS = 1000


def add(db: Connection, stored: StoredKey) -> None:
    name = stored.key.name
    if db.scalar(select(exists().where(keys.c.name == name))):
        raise AlreadyExistsError(f'there is a key "{name.removeprefix("keys/")}" already')
    if db.execute(select(func.count()).select_from(keys)).scalar_one() >= MOST_KEYS:
        raise FailedPreconditionError(f"there may be up to {MOST_KEYS:,} keys; delete one first")
    db.execute(insert(keys), {"name": name, "digest": stored.digest, "key": stored.key.SerializeToString()})


def read(db: Connection) -> list[StoredKey]:
    return [StoredKey(digest=row.digest, key=Key.FromString(row.key)) for row in db.execute(select(keys))]


def remove(db: Connection, name: str) -> None:
    if not db.execute(delete(keys).where(keys.c.name == name)).rowcount:
        raise NotFoundError(f'there is no key "{name.removeprefix("keys/")}"')
