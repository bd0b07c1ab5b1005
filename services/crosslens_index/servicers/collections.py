"""The public collection methods, which the gateway passes on."""

from contextlib import suppress

from google.protobuf.empty_pb2 import Empty
from google.protobuf.field_mask_pb2 import FieldMask
from grpc import ServicerContext

from crosslens import names, paging
from crosslens.errors import AlreadyExistsError, InvalidArgumentError
from crosslens.internal.v1.image_pb2 import ExtractPictureRequest
from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens.internal.v1.text_pb2 import EmbedTextsRequest
from crosslens.tuning import check_tuning
from crosslens.v1 import collections_pb2 as messages
from crosslens.v1.collections_pb2 import Collection
from crosslens.v1.collections_pb2_grpc import CollectionServiceServicer
from crosslens.wiring.storage.disposal import DELETED, DOUBTFUL, disposable_key
from crosslens_index import versions
from crosslens_index.ledger import collections, items
from crosslens_index.ledger.work import building, refreshing
from crosslens_index.maintenance.holdings import dispose
from crosslens_index.state import State


class CollectionServicer(CollectionServiceServicer):
    def __init__(self, state: State) -> None:
        self._state, self._database = state, state.database

    def CreateCollection(self, request: messages.CreateCollectionRequest, context: ServicerContext) -> Collection:
        name = names.parse_collection(names.collection_name(request.collection_id), "collection_id")
        settings = collections.new_settings(request.collection.model)
        for unwanted in set(settings.signals).difference(request.collection.signals or settings.signals):
            versions.remove(settings, unwanted)
        versions.add_named(settings, request.collection.signals, False, "collection.signals")
        settings.tuning.CopyFrom(request.collection.tuning)
        check_tuning(settings, "collection.tuning")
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

    def UpdateTuning(
        self, request: messages.UpdateTuningRequest, context: ServicerContext
    ) -> messages.UpdateTuningResponse:
        mask = FieldMask(paths=request.update_mask or [field.name for field, _ in request.tuning.ListFields()])
        if not mask.IsValidForDescriptor(messages.Tuning.DESCRIPTOR):
            raise InvalidArgumentError(
                "update_mask", f"choose from {', '.join(messages.Tuning.DESCRIPTOR.fields_by_name)}"
            )
        name, response = self._state.collection(request.name, "name").name, messages.UpdateTuningResponse()
        with self._database.write() as db:
            row = collections.get(db, name)
            old, new = (CollectionSettings.FromString(row.settings) for _ in range(2))
            for path in mask.paths:
                new.tuning.ClearField(path)  # type: ignore[arg-type]
            new.tuning.MergeFrom(
                messages.Tuning(**{f.name: v for f, v in request.tuning.ListFields() if f.name in mask.paths})
            )
            check_tuning(new, "tuning")
            collections.save_settings(db, new)
            reread = (old.tuning.language, old.tuning.field_weights) != (new.tuning.language, new.tuning.field_weights)
            if reread and items.any_in(db, row.id):
                response.job = refreshing.start_all(db, row).name
        self._state.announce()
        response.tuning.CopyFrom(new.tuning)
        return response

    def ChangeModel(
        self, request: messages.ChangeModelRequest, context: ServicerContext
    ) -> messages.ChangeModelResponse:
        row, trial = self._state.collection(request.name, "name"), collections.new_settings(request.model)
        self._state.check_room()
        # Writes use both models from now on, so the new one has to be known to work.
        peers = self._state.context.peers
        peers.text.EmbedTexts(EmbedTextsRequest(model=trial.model, texts=["a photo"]))
        peers.image.ExtractPicture(ExtractPictureRequest(settings=trial, colour="grey"))
        with self._database.write() as db:
            job = building.change_model(db, row, trial.model, trial.dimensions)
        self._state.announce()
        return messages.ChangeModelResponse(job=job.name)

    def DeleteCollection(self, request: messages.DeleteCollectionRequest, context: ServicerContext) -> Empty:
        with self._database.write() as db:
            collection_id = collections.get(db, names.parse_collection(request.name, "name")).id
            self._mark(collection_id, DOUBTFUL)
            collections.remove(db, collection_id)
        self._mark(collection_id, DELETED)
        dispose(self._state, collection_id)
        return Empty()

    def _mark(self, collection_id: str, mark: bytes) -> None:
        with suppress(OSError):  # Deleting has to work on a full disk.
            self._state.context.blobs.write(disposable_key(collection_id), mark)
