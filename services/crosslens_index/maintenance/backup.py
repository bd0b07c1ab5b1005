"""Writes a collection to a zip file of protobuf messages and blobs. docs/operating/storage.md describes the format."""

import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from zipfile import ZipFile

from crosslens.as_json import to_json
from crosslens.errors import FailedPreconditionError
from crosslens.internal.v1.maintenance_pb2 import BackupManifest, BackupPage
from crosslens.tensors import pack_all
from crosslens.wiring.storage.blobs import collection_prefix
from crosslens.wiring.storage.feature_cache import FeatureCache, feature_key
from crosslens_index.ledger import collections, concept_labels, contents, dismissals, items, records, sources
from crosslens_index.ledger.collections import AnyRow
from crosslens_index.ledger.items import ItemRow
from crosslens_index.maintenance.holdings import derived_keys, encoder_keys
from crosslens_index.state import State

BACKUP_FORMAT = 1
MANIFEST, ITEMS, BLOBS = "manifest.json", "items/", "blobs/"

_PAGE = 64


def back_up(state: State, collection: AnyRow, path: Path) -> None:
    """The file appears whole or not at all. Raises OSError."""
    draft = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            with ZipFile(file, "w") as archive:
                _fill(state, collection, archive)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _fill(state: State, collection: AnyRow, archive: ZipFile) -> None:
    after, written, versions = "", set[str](), FeatureCache(state.context.blobs).versions()
    first = collections.settings_of(collection)
    for number in count():
        # Writes wait for one page at a time, so each item is saved with the vectors and pictures that are its own.
        with state.database.write() as db:
            settings = collections.settings_by_id(db, collection.id)
            if settings.signals != first.signals:
                raise FailedPreconditionError("the collection's signals changed during the backup; run it again")
            if not (rows := items.page(db, collection.id, after, _PAGE)):
                _add_blobs(state, archive, collection.id, encoder_keys(settings))
                known = sources.of(db, collection.id)
                manifest = BackupManifest(format=BACKUP_FORMAT, name=collection.name, settings=settings, sources=known)
                for concept in concept_labels.concepts(db, collection.id):
                    manifest.labels[concept].labels.extend(
                        each.label for each in concept_labels.read(db, collection.id, concept)
                    )
                manifest.dismissals.extend(dismissals.read(db, collection))
                archive.writestr(MANIFEST, to_json(manifest))
                return
            after = rows[-1].id
            archive.writestr(f"{ITEMS}{number:08}.pb", _page(state, collection.id, rows).SerializeToString())
            keys = set(_keys(collection.id, rows, versions)) - written
            _add_blobs(state, archive, collection.id, keys)
            written |= keys


def _add_blobs(state: State, archive: ZipFile, collection_id: str, keys: Iterable[str]) -> None:
    for key in keys:
        if (data := state.context.blobs.read(key)) is not None:
            archive.writestr(BLOBS + key.removeprefix(f"{collection_prefix(collection_id)}/"), data)


def _page(state: State, collection_id: str, rows: Sequence[ItemRow]) -> BackupPage:
    page = BackupPage()
    saved = {
        row.id: page.items.add(
            record=row.record, pending=row.needs_vectors, errors=row.errors, update_time=row.update_time
        )
        for row in rows
    }
    for point in sorted(state.store.points(collection_id, saved), key=lambda point: point.part):
        if not saved[point.item].pending:
            saved[point.item].parts.add(piece=point.piece, vectors=pack_all(point.vectors))
    for row in rows:
        saved[row.id].pending |= row.searchable and not saved[row.id].parts
    return page


def _keys(collection_id: str, rows: Sequence[ItemRow], versions: Sequence[str]) -> Iterator[str]:
    """Cached features go along, so that changing a restored item's title needs neither its picture nor the model."""
    for row in rows:
        assert row.record is not None
        yield from derived_keys(collection_id, row.record)
        yield from records.blob_keys(row.record)
        yield from (feature_key(version, digest) for digest in contents.digests_of(row) for version in versions)
