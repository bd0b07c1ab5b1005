"""The stored API keys."""

from google.protobuf.empty_pb2 import Empty
from grpc import ServicerContext
from sqlalchemy import Connection

from crosslens.internal.v1.keyring_pb2 import ReadKeysResponse, StoredKey
from crosslens.internal.v1.keyring_pb2_grpc import KeyringServiceServicer
from crosslens.v1.keys_pb2 import DeleteKeyRequest
from crosslens_index.ledger import collections, field_sets, items, keys
from crosslens_index.ledger.work import refreshing
from crosslens_index.state import State


class KeyringServicer(KeyringServiceServicer):
    def __init__(self, state: State) -> None:
        self._state, self._database = state, state.database

    def AddKey(self, request: StoredKey, context: ServicerContext) -> Empty:
        with self._database.write() as db:
            keys.add(db, request)
            _align_field_sets(db)
        if request.key.fields:
            self._state.announce()
        return Empty()

    def ReadKeys(self, request: Empty, context: ServicerContext) -> ReadKeysResponse:
        with self._database.read() as db:
            return ReadKeysResponse(keys=keys.read(db))

    def RemoveKey(self, request: DeleteKeyRequest, context: ServicerContext) -> Empty:
        with self._database.write() as db:
            keys.remove(db, request.name)
            _align_field_sets(db)
        return Empty()


def _align_field_sets(db: Connection) -> None:
    for collection_id in collections.ids(db):
        row = collections.get(db, collections.name_of(db, collection_id))
        gained = field_sets.align(db, row.name, settings := collections.settings_of(row))
        collections.save_settings(db, settings)
        if gained and items.any_in(db, row.id):
            refreshing.start_all(db, row)
