"""Keeps a key to its collections. No answer tells whether another collection, or a job of one, exists."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from crosslens import names, paging
from crosslens.errors import NotFoundError, PermissionDeniedError
from crosslens.v1.collections_pb2 import GetCollectionRequest, ListCollectionsRequest, ListCollectionsResponse
from crosslens.v1.items_pb2 import BatchPutItemsRequest, Item, PutItemRequest, WriteItemsRequest
from crosslens.v1.jobs_pb2 import GetJobRequest, Job, ListJobsRequest, ListJobsResponse
from crosslens.v1.keys_pb2 import Key
from crosslens_gateway.access.calls import Call, Handler


def check_collection(key: Key, resource_name: str, field: str) -> None:
    """`resource_name` is that of a collection, or of anything in one."""
    if key.collections and (name := _collection_of(resource_name, field)) not in key.collections:
        own = ", ".join(key.collections)
        raise PermissionDeniedError(f"this key is for {own}, not for {name}")


def collection_in(field: str) -> Handler:
    def handle(call: Call, request: Any) -> Any:
        check_collection(call.key, getattr(request, field), field)
        return call.answer(request)

    return handle


def job_in(field: str) -> Handler:
    def handle(call: Call, request: Any) -> Any:
        if call.key.collections:
            number = names.parse_job(getattr(request, field), field)
            job = call.context.peers.jobs.GetJob(GetJobRequest(name=names.job_name(number)))
            if _collection_of(job.collection, field) not in call.key.collections:
                raise NotFoundError(f"there is no job {number}")
        return call.answer(request)

    return handle


def all_collections(call: Call, request: Any) -> Any:
    if call.key.collections:
        raise PermissionDeniedError("this needs an admin key for all collections")
    return call.answer(request)


def put_item(call: Call, request: PutItemRequest) -> Any:
    _check_copied_pictures(call.key, [request.item], "item.pictures")
    return collection_in("name")(call, request)


def put_items(call: Call, request: BatchPutItemsRequest | WriteItemsRequest) -> Any:
    return call.answer(_allowed(call.key, request))


def stream_items(call: Call, requests: Iterable[WriteItemsRequest]) -> Any:
    return call.answer(_allowed(call.key, request) for request in requests)


def list_collections(call: Call, request: ListCollectionsRequest) -> Any:
    """Made from the key's own collections, since a page token of the whole list would name another."""
    if not call.key.collections:
        return call.answer(request)
    size, after = paging.page_size(request.page_size), paging.from_token(request.page_token, "")
    found = []
    for name in sorted(name for name in call.key.collections if name > after):
        with suppress(NotFoundError):
            found.append(call.context.peers.collections.GetCollection(GetCollectionRequest(name=name)))
        if len(found) > size:
            break
    collections, token = paging.split(found, size, lambda collection: collection.name)
    return ListCollectionsResponse(collections=collections, next_page_token=token)


def list_jobs(call: Call, request: ListJobsRequest) -> Any:
    if not call.key.collections:
        return call.answer(request)
    if request.collection:
        return collection_in("collection")(call, request)
    pages: list[ListJobsResponse] = []
    for request.collection in call.key.collections:
        with suppress(NotFoundError):
            pages.append(call.answer(request))
    found = sorted((job for page in pages for job in page.jobs), key=_number, reverse=True)
    jobs = found[: paging.page_size(request.page_size)]
    goes_on = len(found) > len(jobs) or any(page.next_page_token for page in pages)
    return ListJobsResponse(jobs=jobs, next_page_token=paging.to_token(_number(jobs[-1])) if goes_on else "")


def _allowed(key: Key, request: BatchPutItemsRequest | WriteItemsRequest) -> object:
    if key.collections:
        _check_copied_pictures(key, request.items, "items.pictures")
        check_collection(key, request.parent, "parent")
    return request


def _check_copied_pictures(key: Key, items: Iterable[Item], field: str) -> None:
    for item in items:
        for picture in (*item.pictures, item.recording):
            if picture.name and not (picture.data or picture.path or picture.url):
                check_collection(key, picture.name, field)


def _collection_of(resource_name: str, field: str) -> str:
    return names.collection_name(names.parse_collection("/".join(resource_name.split("/", 2)[:2]), field))


def _number(job: Job) -> int:
    return names.parse_job(job.name, "name")
