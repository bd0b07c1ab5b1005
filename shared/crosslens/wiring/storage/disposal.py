"""Marks the collections whose vectors and blobs may go if the ledger does not know them.

Without a mark they are kept, since the ledger itself may be what has gone missing. A mark outlasts them for a while,
because a worker may still be writing for the collection.
"""

from crosslens.wiring.storage.blobs import Blobs, collection_prefix

DISPOSABLE = "disposable"
DOUBTFUL, DELETED = b"disposable", b"deleted"
"""What a mark holds while the ledger may yet keep the collection, and once it has let go."""


def disposable_key(collection_id: str) -> str:
    return f"{DISPOSABLE}/{collection_id}"


def write_unless_deleted(blobs: Blobs, collection_id: str, key: str, data: bytes, *, durable: bool = False) -> None:
    """For work that may outlast its collection. Looking afterwards leaves no moment for a deletion to slip through."""
    blobs.write(key, data, durable=durable)
    if blobs.read(disposable_key(collection_id)) == DELETED:
        blobs.delete_under(collection_prefix(collection_id))
