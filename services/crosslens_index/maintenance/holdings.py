"""The blobs that items and collections hold, and their removal."""

from collections.abc import Iterator

from crosslens.internal.v1.records_pb2 import Record
from crosslens.locations import is_url
from crosslens.wiring.blobs import collection_prefix, content_key
from crosslens_index.state import State


def derived_keys(collection_id: str, record: Record) -> Iterator[str]:
    """The blobs that can be made again from the item's files."""
    for picture in record.pictures:
        if picture.digest:
            yield content_key(collection_id, "thumbnails", picture.digest)
            if is_url(picture.location):
                yield content_key(collection_id, "fetched", picture.digest)
    if record.document.digest:
        yield content_key(collection_id, "passages", record.document.digest)


def disposable_key(collection_id: str) -> str:
    """Marks vectors and blobs that may go if the ledger has no such collection.

    Without this mark they are kept, since the ledger itself may be what has gone missing.
    """
    return f"{collection_prefix(collection_id)}/disposable"


def dispose(state: State, collection_id: str) -> None:
    state.store.drop(collection_id)
    state.context.blobs.delete_under(collection_prefix(collection_id))
