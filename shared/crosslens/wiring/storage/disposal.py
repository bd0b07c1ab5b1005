"""Marks the collections whose vectors and blobs may go if the ledger does not know them.

Without a mark they are kept, since the ledger itself may be what has gone missing. A mark outlasts them for a while,
because a worker may still be writing for the collection.
"""

from crosslens.wiring.storage.blobs import Blobs, ContentKind, collection_prefix, content_key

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


def keep_content(blobs: Blobs, collection_id: str, kind: ContentKind, digest: str, data: bytes) -> None:
    """Only a thumbnail is quick to make again after a power cut."""
    key = content_key(collection_id, kind, digest)
    write_unless_deleted(blobs, collection_id, key, data, durable=kind != "thumbnails")
