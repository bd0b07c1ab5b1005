"""The public collection methods, which the gateway passes on."""

from contextlib import suppress

from google.protobuf.empty_pb2 import Empty
from grpc import ServicerContext

from crosslens import names, paging
from crosslens.errors import AlreadyExistsError
from crosslens.v1 import collections_pb2 as messages
from crosslens.v1.collections_pb2 import Collection
from crosslens.v1.collections_pb2_grpc import CollectionServiceServicer
from crosslens_index.ledger import collections
from crosslens_index.maintenance.holdings import disposable_key, dispose
from crosslens_index.state import State


class CollectionServicer(CollectionServiceServicer):
    def __init__(self, state: State) -> None:
        self._state, self._database = state, state.database

    def CreateCollection(self, request: messages.CreateCollectionRequest, context: ServicerContext) -> Collection:
        name = names.parse_collection(names.collection_name(request.collection_id), "collection_id")
        settings = collections.new_settings(request.collection.model, request.collection.signals)
        with self._database.write() as db:
            if collections.find(db, name):
                raise AlreadyExistsError(f'there is a collection "{name}" already')
            return collections.describe(db, collections.create(db, name, settings))

    def GetCollection(self, request: messages.GetCollectionRequest, context: ServicerContext) -> Collection:
        row = self._state.collection(request.name, "name")
        with self._database.read() as db:
            return collections.describe(db, row)

    def ListCollections(
        self, request: messages.ListCollectionsRequest, context: ServicerContext
    ) -> messages.ListCollectionsResponse:
        size, after = paging.page_size(request.page_size), paging.from_token(request.page_token, "")
        with self._database.read() as db:
            rows, token = paging.split(collections.page(db, after, size + 1), size, lambda row: row.name)
            described = [collections.describe(db, row) for row in rows]
        return messages.ListCollectionsResponse(collections=described, next_page_token=token)

    def DeleteCollection(self, request: messages.DeleteCollectionRequest, context: ServicerContext) -> Empty:
        with self._database.write() as db:
            collection_id = collections.get(db, names.parse_collection(request.name, "name")).id
            with suppress(OSError):  # Deleting has to work on a full disk.
                self._state.context.blobs.write(disposable_key(collection_id), b"")
            collections.remove(db, collection_id)
        dispose(self._state, collection_id)
        return Empty()
