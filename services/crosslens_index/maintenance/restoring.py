"""Makes a new collection from a backup, with no inference."""

import json
import re
import uuid
from collections.abc import Iterator
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from google.protobuf import json_format
from google.protobuf.message import DecodeError
from sqlalchemy import Connection

from crosslens import names
from crosslens.errors import AlreadyExistsError, FailedPreconditionError, InvalidArgumentError
from crosslens.fields import Text, from_struct, weighted
from crosslens.internal.v1.maintenance_pb2 import BackupManifest, BackupPage, RestoreResponse
from crosslens.internal.v1.records_pb2 import CollectionSettings, Record
from crosslens.locations import blob_key, blob_location
from crosslens.records import PASSAGE, fields_of, media_of, texts_in
from crosslens.signals.stored import signal_at
from crosslens.tensors import unpack_all
from crosslens.wiring.storage.blobs import Blobs, collection_prefix
from crosslens.wiring.storage.disposal import DOUBTFUL, disposable_key
from crosslens.words.splitting import vocabulary_of
from crosslens_index.ledger import (
    collections,
    concept_labels,
    contents,
    dismissals,
    field_sets,
    items,
    labels,
    sources,
    vocabulary,
)
from crosslens_index.ledger.items import ItemRow
from crosslens_index.ledger.work import refreshing
from crosslens_index.maintenance.backup import BACKUP_FORMAT, BLOBS, ITEMS, MANIFEST
from crosslens_index.maintenance.holdings import dispose, passages_of
from crosslens_index.spaces import make_room
from crosslens_index.state import State
from crosslens_index.stores.contract import Point

_PLAIN_KEY = re.compile(r"[a-z0-9][a-z0-9-]*(?:/[a-z0-9][a-z0-9-]*)*")


def restore(state: State, path: Path, collection: str) -> RestoreResponse:
    """The ledger learns of the collection last, in one transaction, so it is there whole or not at all."""
    collection_id = uuid.uuid4().hex
    try:
        with ZipFile(path) as archive:
            manifest = _manifest(archive, path)
            manifest.name = names.parse_collection(collection or names.collection_name(manifest.name), "collection")
            manifest.settings.id = collection_id
            with state.database.read() as db:
                _check_free(db, manifest.name)
            state.context.blobs.write(disposable_key(collection_id), DOUBTFUL)
            _restore_blobs(state, archive, collection_id)
            _restore_points(state, archive, manifest.settings)
            with state.database.write() as db:
                if state.context.blobs.read(disposable_key(collection_id)) != DOUBTFUL:
                    raise FailedPreconditionError("a check removed what had been restored so far; restore it again")
                response = _restore_ledger(db, state.context.blobs, archive, manifest)
    except BaseException as error:
        dispose(state, collection_id)
        if isinstance(error, BadZipFile | KeyError | ValueError | DecodeError | json_format.ParseError):
            raise InvalidArgumentError("file", f"{path} is not a whole Crosslens backup: {error}") from None
        raise
    state.context.blobs.delete(disposable_key(collection_id))
    state.announce()
    return response


def _manifest(archive: ZipFile, path: Path) -> BackupManifest:
    values = dict(json.loads(archive.read(MANIFEST)))
    if int(values["format"]) > BACKUP_FORMAT:
        raise FailedPreconditionError(
            f"{path} was written by a newer Crosslens (format {values['format']}; this one reads up to "
            f"{BACKUP_FORMAT}). Upgrade Crosslens"
        )
    manifest = json_format.ParseDict(values, BackupManifest())
    for version in (*manifest.settings.signals.values(), *manifest.settings.coming.values()):
        signal_at(version)  # It refuses stages that this release lacks.
        version.job = 0
    for due in manifest.settings.due_taggers.values():
        due.job = 0
    return manifest


def _check_free(db: Connection, name: str) -> None:
    if collections.find(db, name):
        raise AlreadyExistsError(f'there is a collection "{name}" already; delete it, or name a new one with -c')


def _restore_blobs(state: State, archive: ZipFile, collection_id: str) -> None:
    for key in (name.removeprefix(BLOBS) for name in archive.namelist() if name.startswith(BLOBS)):
        if not _PLAIN_KEY.fullmatch(key):
            raise ValueError(f'it has an entry "{key}"')
        state.check_room()
        place = key if key.startswith("features/") else f"{collection_prefix(collection_id)}/{key}"
        state.context.blobs.write(place, archive.read(BLOBS + key), durable=key.startswith(("originals/", "encoders/")))


def _restore_points(state: State, archive: ZipFile, settings: CollectionSettings) -> None:
    make_room(state.store, settings, [])
    for page in _pages(archive):
        state.check_room()
        points = [
            Point(item.record.id, number, part.piece, unpack_all(part.vectors), fields)
            for item in page.items
            for fields in [from_struct(fields_of(item.record))]
            for number, part in enumerate(item.parts)
        ]
        state.store.replace(
            settings.id, [item.record.id for item in page.items], make_room(state.store, settings, points)
        )
    state.store.flush(settings.id)


def _restore_ledger(db: Connection, blobs: Blobs, archive: ZipFile, manifest: BackupManifest) -> RestoreResponse:
    _check_free(db, manifest.name)
    lacks_terms = field_sets.align(db, manifest.name, manifest.settings)
    collection, pending = collections.create(db, manifest.name, manifest.settings), []
    for source in manifest.sources:
        sources.save(db, collection.id, source)
    for concept, listed in manifest.labels.items():
        concept_labels.replace(db, collection.id, concept, listed.labels)
    for dismissal in manifest.dismissals:
        dismissals.add(db, collection, dismissal.members)
    for page in _pages(archive):
        rows = [_row(collection.id, item) for item in page.items]
        items.save(db, collection.id, rows)
        collections.count_searchable(db, collection.id, sum(row.searchable for row in rows))
        contents.update(db, collection.id, rows)
        labels.remember(db, collection.id, rows)
        if "words" in manifest.settings.signals:
            texts = (text for item in page.items for text in _texts(blobs, collection.id, item.record))
            searched = weighted(texts, manifest.settings.tuning.field_weights)
            vocabulary.add(db, collection.id, vocabulary_of(text for text, _ in searched))
        pending += [item.record.id for item in page.items if item.pending]
    job = refreshing.start(db, collection, pending) if pending else None
    if lacks_terms and items.any_in(db, collection.id):
        job = refreshing.start_all(db, collection)
    return RestoreResponse(collection=collections.describe(db, collection), job=job)


def _texts(blobs: Blobs, collection_id: str, record: Record) -> list[Text]:
    return [*texts_in(record), *(Text(PASSAGE, passage) for passage in passages_of(blobs, collection_id, record))]


def _row(collection_id: str, item: BackupPage.Item) -> ItemRow:
    for picture in media_of(item.record):
        if key := blob_key(picture.location):
            if not _PLAIN_KEY.fullmatch(key):
                raise ValueError(f'it names a picture "{key}"')
            picture.location = blob_location(f"{collection_prefix(collection_id)}/originals/{key.rpartition('/')[2]}")
    return ItemRow(item.record.id, item.record, 1, 1, 1, bool(item.parts), list(item.errors), item.update_time)


def _pages(archive: ZipFile) -> Iterator[BackupPage]:
    return (BackupPage.FromString(archive.read(name)) for name in archive.namelist() if name.startswith(ITEMS))
