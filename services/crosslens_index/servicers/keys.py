"""The stored API keys."""

from google.protobuf.empty_pb2 import Empty
from grpc import ServicerContext

from crosslens.internal.v1.keyring_pb2 import ReadKeysResponse, StoredKey
from crosslens.internal.v1.keyring_pb2_grpc import KeyringServiceServicer
from crosslens.v1.keys_pb2 import DeleteKeyRequest
from crosslens_index.ledger import keys
from crosslens_index.state import State


class KeyringServicer(KeyringServiceServicer):
    def __init__(self, state: State) -> None:
        self._database = state.database

    def AddKey(self, request: StoredKey, context: ServicerContext) -> Empty:
        with self._database.write() as db:
            keys.add(db, request)
        return Empty()

    def ReadKeys(self, request: Empty, context: ServicerContext) -> ReadKeysResponse:
        with self._database.read() as db:
            return ReadKeysResponse(keys=keys.read(db))

    def RemoveKey(self, request: DeleteKeyRequest, context: ServicerContext) -> Empty:
        with self._database.write() as db:
            keys.remove(db, request.name)
        return Empty()
