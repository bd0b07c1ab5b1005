"""The client's methods for one collection."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence

import grpc

from crosslens import limits, names
from crosslens.client.batches import Batches
from crosslens.client.concepts import ConceptsClient
from crosslens.client.contents import PictureFile, Vectors, as_vectors, bytes_of, location_of
from crosslens.client.duplicates import DuplicatesClient
from crosslens.client.lists import listed
from crosslens.client.pages import pages
from crosslens.client.signals import SignalsClient
from crosslens.client.taggers import TaggersClient
from crosslens.fields import Fields, to_struct
from crosslens.v1 import items_pb2 as messages
from crosslens.v1.collections_pb2 import ChangeModelRequest, Tuning, UpdateTuningRequest, UpdateTuningResponse
from crosslens.v1.collections_pb2_grpc import CollectionServiceStub
from crosslens.v1.items_pb2 import Item, Patch
from crosslens.v1.items_pb2_grpc import ItemServiceStub
from crosslens.v1.jobs_pb2 import GetJobRequest, IngestRequest, Job
from crosslens.v1.jobs_pb2_grpc import JobServiceStub
from crosslens.v1.search_pb2 import (
    Boost,
    Box,
    Clause,
    ListRelatedTermsRequest,
    NamedVector,
    RelatedTerm,
    SearchRequest,
    SearchResponse,
    SuggestRequest,
)
from crosslens.v1.search_pb2_grpc import SearchServiceStub


class CollectionClient:
    def __init__(self, channel: grpc.Channel, name: str) -> None:
        self.name = names.collection_name(name)
        self._search, self._items = SearchServiceStub(channel), ItemServiceStub(channel)
        self._jobs, self._collections = JobServiceStub(channel), CollectionServiceStub(channel)
        self.signals = SignalsClient(channel, self.name)
        self.concepts, self.taggers = ConceptsClient(channel, self.name), TaggersClient(channel, self.name)
        self.duplicates = DuplicatesClient(channel, self.name)

    def search(
        self,
        text: str = "",
        *,
        image: PictureFile = b"",
        item: str = "",
        clip: PictureFile = b"",
        box: Sequence[float] | None = None,
        colour: str = "",
        clauses: Sequence[Clause] = (),
        vectors: Vectors | None = None,
        relevant: Sequence[str] = (),
        irrelevant: Sequence[str] = (),
        filter: str = "",
        base_filter: str = "",
        signals: Sequence[str] = (),
        weights: Mapping[str, float] | None = None,
        facets: Sequence[str] = (),
        count: bool = False,
        order_by: str = "",
        confident_only: bool = False,
        group_by: str = "",
        collapse_copies: bool = False,
        diversity: float = 0,
        diversify_by: str = "",
        boosts: Sequence[Boost] = (),
        pinned: Sequence[str] = (),
        hidden: Sequence[str] = (),
        explain: bool = False,
        reweight: bool = False,
        limit: int = 20,
        page_token: str = "",
    ) -> SearchResponse:
        """Up to `limit` hits, and the token that continues after them. `SearchRequest` describes the options."""
        request = SearchRequest(
            text=text,
            image=bytes_of(image),
            item=item,
            clip=bytes_of(clip),
            box=Box(x=box[0], y=box[1], width=box[2], height=box[3]) if box else None,
            colour=colour,
            clauses=[*clauses, *(Clause(vector=NamedVector(name=k, values=v)) for k, v in (vectors or {}).items())],
            relevant=listed(relevant),
            irrelevant=listed(irrelevant),
            filter=filter,
            base_filter=base_filter,
            signals=listed(signals),
            weights=weights,
            facets=listed(facets),
            count=count,
            order_by=order_by,
            confident_only=confident_only,
            group_by=group_by,
            collapse_copies=collapse_copies,
            diversity=diversity,
            diversify_by=diversify_by,
            boosts=boosts,
            pinned=listed(pinned),
            hidden=listed(hidden),
            explain=explain,
            reweight=reweight,
            page_token=page_token,
        )
        found = SearchResponse()
        while True:
            request.collection, request.page_size = self.name, min(limit - len(found.hits), limits.PAGE_SIZE)
            page = self._search.Search(request)
            found.ClearField("omissions")
            found.MergeFrom(page)
            found.next_page_token = page.next_page_token
            if len(found.hits) >= limit or not page.next_page_token:
                return found
            request = SearchRequest(page_token=page.next_page_token)

    def suggest(self, text: str, *, filter: str = "", limit: int = 8) -> Sequence[str]:
        return self._search.Suggest(
            SuggestRequest(collection=self.name, text=text, filter=filter, page_size=limit)
        ).suggestions

    def related_terms(self, text: str, *, signal: str = "", limit: int = 10) -> Sequence[RelatedTerm]:
        request = ListRelatedTermsRequest(collection=self.name, text=text, signal=signal, page_size=limit)
        return self._search.ListRelatedTerms(request).terms

    def tune(self, tuning: Tuning, *, replace: Sequence[str] = ()) -> UpdateTuningResponse:
        """Replace the fields of the collection's tuning that are set in `tuning`, or those named in `replace`."""
        return self._collections.UpdateTuning(
            UpdateTuningRequest(name=self.name, tuning=tuning, update_mask=listed(replace))
        )

    def change_model(self, model: str) -> Job:
        """Start a job that makes every item's vectors with this model, and then switches to it."""
        started = self._collections.ChangeModel(ChangeModelRequest(name=self.name, model=model))
        return self._jobs.GetJob(GetJobRequest(name=started.job))

    def ingest(
        self,
        *sources: str | os.PathLike[str],
        signals: Sequence[str] = (),
        columns: Mapping[str, str] | None = None,
        exclude: Sequence[str] = (),
        forget: bool = False,
        prune: bool = False,
        confirm_prune: bool = False,
        moved_from: str | os.PathLike[str] | None = None,
        no_retry: bool = False,
        crawl_rate: float | None = None,
    ) -> Job:
        """Start a job on folders, catalogues and shops that the server can read. `Client.wait` follows it."""
        request = IngestRequest(
            collection=self.name,
            sources=map(location_of, sources),
            signals=listed(signals),
            columns=columns,
            exclude=listed(exclude),
            forget=forget,
            prune=prune,
            confirm_prune=confirm_prune,
            moved_from=location_of(moved_from) if moved_from else "",
            no_retry=no_retry,
            crawl_rate=crawl_rate,
        )
        return self._jobs.Ingest(request)

    def put(self, item: Item, *, wait: bool = True) -> Item:
        return self._items.PutItem(messages.PutItemRequest(name=self._name(item.id), item=item, no_wait=not wait))

    def get(self, id: str) -> Item:
        return self._items.GetItem(messages.GetItemRequest(name=self._name(id)))

    def items(self, *, failed: bool = False) -> Iterator[Item]:
        """With `failed`, only those that have errors."""
        for page in pages(self._items.ListItems, messages.ListItemsRequest(parent=self.name, failed=failed)):
            yield from page.items

    def retry_failed(self) -> Job:
        return self._items.RetryItems(messages.RetryItemsRequest(parent=self.name))

    def stream(self, items: Iterable[Item]) -> int:
        """Put any number of items, as fast as the server takes them. Returns how many, once all are stored."""
        batches = Batches(self.name, items)
        for _ in self._items.StreamItems(iter(batches)):
            pass
        if batches.error:
            raise batches.error
        return batches.count

    def patch(self, id: str, fields: Fields, *, wait: bool = True) -> Item:
        """Set some fields. None removes one."""
        patch = Patch(fields=to_struct(fields))
        return self._items.PatchItem(messages.PatchItemRequest(name=self._name(id), patch=patch, no_wait=not wait))

    def delete(self, id: str) -> None:
        self._items.DeleteItem(messages.DeleteItemRequest(name=self._name(id)))

    def put_many(self, items: Iterable[Item], *, wait: bool = True) -> Sequence[Item]:
        request = messages.BatchPutItemsRequest(parent=self.name, items=items, no_wait=not wait)
        return self._items.BatchPutItems(request).items

    def get_many(self, ids: Iterable[str]) -> Sequence[Item]:
        return self._items.BatchGetItems(messages.BatchGetItemsRequest(parent=self.name, ids=listed(ids))).items

    def patch_many(self, fields_by_id: Mapping[str, Fields], *, wait: bool = True) -> Sequence[Item]:
        patches = [Patch(id=id, fields=to_struct(fields)) for id, fields in fields_by_id.items()]
        request = messages.BatchPatchItemsRequest(parent=self.name, patches=patches, no_wait=not wait)
        return self._items.BatchPatchItems(request).items

    def set_vectors(self, vectors_by_id: Mapping[str, Vectors], *, wait: bool = True) -> Sequence[Item]:
        """Give items vectors of your own. An empty one removes its vector."""
        patches = [Patch(id=id, vectors=as_vectors(vectors)) for id, vectors in vectors_by_id.items()]
        request = messages.BatchPatchItemsRequest(parent=self.name, patches=patches, no_wait=not wait)
        return self._items.BatchPatchItems(request).items

    def delete_many(self, ids: Iterable[str]) -> None:
        self._items.BatchDeleteItems(messages.BatchDeleteItemsRequest(parent=self.name, ids=listed(ids)))

    def picture(self, id: str, number: int = 0, *, thumbnail: bool = False) -> bytes:
        request = messages.GetPictureRequest(name=names.picture_name(self.name, id, number), thumbnail=thumbnail)
        return self._items.GetPicture(request).data

    def recording(self, id: str, start_seconds: float = 0) -> bytes:
        """Four seconds of the item's video or sound, as an MP4."""
        return self._items.GetRecording(
            messages.GetRecordingRequest(parent=self._name(id), start_seconds=start_seconds)
        ).data

    def _name(self, id: str) -> str:
        return names.item_name(self.name, id)
