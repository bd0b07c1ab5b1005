"""The blobs that items and collections hold, and their removal."""

import uuid
from collections.abc import Iterator, Sequence

from google.protobuf.message import DecodeError

from crosslens.errors import FailedPreconditionError
from crosslens.internal.v1.records_pb2 import CollectionSettings, Passages, Record
from crosslens.locations import is_url
from crosslens.records import passages_digest, pictures_of, prose_of, texts_in
from crosslens.signals.stored import signal_at
from crosslens.wiring.storage.blobs import CONTENT_KINDS, Blobs, collection_prefix, content_key, encoders_key
from crosslens.wiring.storage.feature_cache import digest_of
from crosslens_index.ledger import contents
from crosslens_index.ledger.items import ItemRow
from crosslens_index.state import State

_STORE_KEY = "vector-store"


def derived_keys(collection_id: str, record: Record) -> Iterator[str]:
    """The blobs that can be made again from the item's files."""
    for picture in pictures_of(record):
        if picture.digest:
            yield content_key(collection_id, "thumbnails", picture.digest)
            if is_url(picture.location):
                yield content_key(collection_id, "fetched", picture.digest)
    if digest := passages_digest(record):
        yield content_key(collection_id, "passages", digest)


def passages_of(blobs: Blobs, collection_id: str, record: Record) -> Sequence[str]:
    digest = passages_digest(record)
    kept = blobs.read(content_key(collection_id, "passages", digest)) if digest.isalnum() else None
    return Passages.FromString(kept or b"").texts


def feature_digests(blobs: Blobs, collection_id: str, row: ItemRow) -> set[str]:
    """The hashes under which an item's features are cached: those of its files, its frames and what a model reads."""
    assert row.record is not None
    read = prose_of(texts_in(row.record)), *passages_of(blobs, collection_id, row.record)
    return contents.digests_of(row) | {digest_of(prose.encode()) for prose in read}


def encoder_keys(settings: CollectionSettings) -> dict[str, str]:
    """The blobs that hold what the signals and taggers have learnt, and the name or key of each one's owner."""
    named = (*settings.signals.items(), *settings.coming.items())
    versions = {version.version: name for name, version in named if signal_at(version).trained}
    versions |= {each.version: key for key, each in (*settings.taggers.items(), *settings.due_taggers.items())}
    return {encoders_key(settings.id, version): owner for version, owner in versions.items()}


def is_damaged(key: str, blobs: Blobs) -> bool:
    """Only a blob that can be made again is looked at."""
    *_, kind, _, digest = key.split("/")
    data = (blobs.read(key) or b"") if kind in CONTENT_KINDS and not digest.startswith(".") else None
    if data is None:
        return False
    if kind == "thumbnails":
        return not (data.startswith(b"\xff\xd8") and data.endswith(b"\xff\xd9"))
    try:
        return digest_of(data) != digest if kind == "fetched" else not Passages.FromString(data).texts
    except DecodeError:
        return True


def dispose(state: State, collection_id: str) -> None:
    state.store.drop(collection_id)
    state.context.blobs.delete_under(collection_prefix(collection_id))


def check_same_store(state: State) -> None:
    """An index that kept vectors elsewhere than the others would hide its share of the items from searches."""
    settings, blobs, own = state.context.settings, state.context.blobs, state.context.settings.home / "name"
    if not own.exists():
        own.write_text(uuid.uuid4().hex)
    place = "a Qdrant server" if settings.qdrant_url else f"the home named {own.read_text()}"
    with state.database.write():
        if (kept := blobs.read(_STORE_KEY)) is None:
            blobs.write(_STORE_KEY, place.encode(), durable=True)
        elif kept.decode() != place:
            raise FailedPreconditionError(
                f"this cluster's vectors are in {kept.decode()}, and this index would use {place}. Replicas need "
                "CROSSLENS_QDRANT_URL. To move the vectors, stop every index, "
                f"delete {settings.blobs_url}/{_STORE_KEY}, start one, and run crosslens check"
            )
