"""Items and work in the ledger."""

import time
from collections.abc import Iterable
from functools import partial

from google.protobuf.empty_pb2 import Empty
from grpc import ServicerContext

from crosslens import limits, names, paging
from crosslens.internal.v1 import ledger_pb2 as messages
from crosslens.internal.v1.ledger_pb2_grpc import LedgerServiceServicer
from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens.v1 import items_pb2 as public
from crosslens.v1.jobs_pb2 import Job
from crosslens_index.accepting import accept, check_backlog, start_job
from crosslens_index.ledger import collections, items
from crosslens_index.ledger.vocabulary import Vocabularies
from crosslens_index.ledger.work import batches, building, readings, refreshing, tagging
from crosslens_index.ledger.writes import Writes
from crosslens_index.spaces import drop_unused
from crosslens_index.state import State


class LedgerServicer(LedgerServiceServicer):
    def __init__(self, state: State) -> None:
        self._state, self._database = state, state.database
        self._lease_seconds = state.context.settings.lease_seconds
        self._vocabularies = Vocabularies()

    def GetSettings(self, request: messages.GetSettingsRequest, context: ServicerContext) -> CollectionSettings:
        return collections.settings_of(self._state.collection(request.collection, "collection", create=request.create))

    def Accept(self, request: messages.AcceptRequest, context: ServicerContext) -> public.WriteItemsResponse:
        rest = request.rest

        def change(writes: Writes) -> None:
            if rest.patches or rest.deletes:
                writes.lock(
                    [*(each.id for each in request.records), *(each.id for each in rest.patches), *rest.deletes]
                )
            writes.put(request.records)
            if rest.patches:
                writes.patch(rest.patches)
            if rest.deletes:
                writes.delete(rest.deletes, missing_ok=True)

        lengths = {(name, len(each.values) // 4) for record in request.records for name, each in record.vectors.items()}
        receipt = (rest.idempotency_key, request.digest) if rest.idempotency_key else None
        new = accept(self._state, request.collection_id, change, lengths | _lengths(rest.patches), rest.sender, receipt)
        return public.WriteItemsResponse(idempotency_key=rest.idempotency_key, duplicate=not new)

    def CheckBacklog(self, request: public.WriteItemsRequest, context: ServicerContext) -> Empty:
        with self._database.read() as db:
            if row := collections.find(db, names.parse_collection(request.parent, "parent")):
                check_backlog(db, row.id, request.sender)
        return Empty()

    def PatchItems(self, request: public.BatchPatchItemsRequest, context: ServicerContext) -> Empty:
        patches = request.patches
        accept(self._state, self._id_of(request.parent), lambda writes: writes.patch(patches), _lengths(patches))
        return Empty()

    def DeleteItems(self, request: public.BatchDeleteItemsRequest, context: ServicerContext) -> Empty:
        accept(self._state, self._id_of(request.parent), lambda writes: writes.delete(request.ids))
        return Empty()

    def RetryItems(self, request: public.RetryItemsRequest, context: ServicerContext) -> Job:
        collection = self._state.collection(request.parent, "parent")
        self._state.check_room()
        with self._database.write() as db:
            job = refreshing.retry_failed(db, collection)
        self._state.announce()
        return job

    def ReadItems(self, request: public.BatchGetItemsRequest, context: ServicerContext) -> public.BatchItemsResponse:
        rows = self._load(self._id_of(request.parent), request.ids)
        return public.BatchItemsResponse(items=_describe(request.parent, rows))

    def ReadRecords(
        self, request: messages.ReadRecordsRequest, context: ServicerContext
    ) -> messages.ReadRecordsResponse:
        rows = self._load(request.collection_id, request.ids)
        return messages.ReadRecordsResponse(records=[row.record for row in rows if row.record])

    def ListRecords(
        self, request: messages.ListRecordsRequest, context: ServicerContext
    ) -> messages.ReadRecordsResponse:
        with self._database.read() as db:
            rows = items.page(db, request.collection_id, request.after, limits.PAGE_SIZE)
        return messages.ReadRecordsResponse(records=[row.record for row in rows if row.record])

    def ListItems(self, request: public.ListItemsRequest, context: ServicerContext) -> public.ListItemsResponse:
        size, after = paging.page_size(request.page_size), paging.from_token(request.page_token, "")
        collection_id = self._id_of(request.parent)
        with self._database.read() as db:
            found = items.page(db, collection_id, after, size + 1, faulty=request.failed)
        rows, token = paging.split(found, size, lambda row: row.id)
        return public.ListItemsResponse(items=_describe(request.parent, rows), next_page_token=token)

    def StartJob(self, order: messages.IngestOrder, context: ServicerContext) -> Job:
        return start_job(self._state, order)

    def Renew(self, request: messages.RenewRequest, context: ServicerContext) -> Empty:
        renew, leased = (batches.renew, request.batch) if request.batch else (readings.renew, request.job)
        self._database.write_rows(lambda db: renew(db, leased, time.time() + self._lease_seconds))
        return Empty()

    def Claim(self, request: Empty, context: ServicerContext) -> messages.ClaimResponse:
        claimed, lease, in_flight = (
            messages.ClaimResponse(),
            self._lease_seconds,
            self._state.context.settings.in_flight,
        )
        if self._state.obstacle():
            return claimed
        with self._database.read() as db:
            builds = building.due(db)
        if builds:
            with self._database.write() as db:
                building.claim(db, lease, partial(drop_unused, self._state.store), claimed)
        due = self._database.write_rows(
            lambda db: (list(readings.claim(db, lease)), list(batches.claim(db, lease, in_flight)))
        )
        claimed.readings.extend(due[0])
        claimed.batches.extend(due[1])
        return claimed

    def UseTagger(self, request: messages.Tagging, context: ServicerContext) -> messages.GoOn:
        with self._database.write() as db:
            return messages.GoOn(go_on=tagging.use(db, request))

    def Infer(self, request: messages.InferRequest, context: ServicerContext) -> messages.GoOn:
        self._state.check_room()
        with self._database.write() as db:
            go_on = tagging.infer(db, request)
        self._state.announce()
        return messages.GoOn(go_on=go_on)

    def FinishTagging(self, request: messages.Tagging, context: ServicerContext) -> Empty:
        with self._database.write() as db:
            tagging.finish(db, request)
        self._state.announce()
        return Empty()

    def FinishTraining(self, request: messages.Training, context: ServicerContext) -> Empty:
        with self._database.write() as db:
            building.finish_training(db, request)
        self._state.announce()
        return Empty()

    def Report(self, request: messages.ReportRequest, context: ServicerContext) -> messages.ReportResponse:
        self._state.check_room()
        writes = self._database.write_rows(lambda db: readings.report(db, request, self._lease_seconds))
        if writes:
            self._state.announce(writes.released)
        return messages.ReportResponse(go_on=writes is not None, added=writes.added if writes else ())

    def FindClosestWords(
        self, request: messages.FindClosestWordsRequest, context: ServicerContext
    ) -> messages.FindClosestWordsResponse:
        response = messages.FindClosestWordsResponse()
        with self._database.read() as db:
            for word in request.words:
                response.near.add(words=self._vocabularies.closest(db, request.settings, word, request.limit))
        return response

    def CompleteWord(
        self, request: messages.CompleteWordRequest, context: ServicerContext
    ) -> messages.CompleteWordResponse:
        with self._database.read() as db:
            words = self._vocabularies.completions(db, request.settings, request.prefix, request.limit)
        return messages.CompleteWordResponse(words=words)

    def _id_of(self, parent: str) -> str:
        return str(self._state.collection(parent, "parent").id)

    def _load(self, collection_id: str, ids: Iterable[str]) -> list[items.ItemRow]:
        with self._database.read() as db:
            rows = items.load(db, collection_id, ids)
        return [rows[item_id] for item_id in ids if item_id in rows]


def _lengths(patches: Iterable[public.Patch]) -> set[tuple[str, int]]:
    return {(name, len(each.values)) for patch in patches for name, each in patch.vectors.items() if each.values}


def _describe(collection: str, rows: Iterable[items.ItemRow]) -> list[public.Item]:
    return [items.describe(collection, row, row.record) for row in rows if row.record]
