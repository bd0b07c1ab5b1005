"""What each public method asks of a key. A method without a row is refused to everyone."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from crosslens.errors import NotFoundError, PermissionDeniedError
from crosslens.v1.keys_pb2 import Key
from crosslens.wiring.service import Context
from crosslens_gateway.access import scope, storefront
from crosslens_gateway.access.calls import Call, Handler
from crosslens_gateway.access.models import change_model, create_collection


@dataclass(frozen=True)
class Rule:
    role: Key.Role.ValueType
    handle: Handler


SEARCH, ADMIN = Key.ROLE_SEARCH, Key.ROLE_ADMIN

RULES = {
    "SearchService.Search": Rule(SEARCH, storefront.search),
    "SearchService.Suggest": Rule(SEARCH, storefront.suggest),
    "SearchService.ListRelatedTerms": Rule(SEARCH, storefront.related_terms),
    "ItemService.GetPicture": Rule(SEARCH, storefront.get_picture),
    "ItemService.GetRecording": Rule(SEARCH, storefront.get_recording),
    "ItemService.PutItem": Rule(ADMIN, scope.put_item),
    "ItemService.GetItem": Rule(ADMIN, scope.collection_in("name")),
    "ItemService.ListItems": Rule(ADMIN, scope.collection_in("parent")),
    "ItemService.PatchItem": Rule(ADMIN, scope.collection_in("name")),
    "ItemService.DeleteItem": Rule(ADMIN, scope.collection_in("name")),
    "ItemService.BatchPutItems": Rule(ADMIN, scope.put_items),
    "ItemService.WriteItems": Rule(ADMIN, scope.put_items),
    "ItemService.StreamItems": Rule(ADMIN, scope.stream_items),
    "ItemService.RetryItems": Rule(ADMIN, scope.collection_in("parent")),
    "ItemService.BatchGetItems": Rule(ADMIN, scope.collection_in("parent")),
    "ItemService.BatchPatchItems": Rule(ADMIN, scope.collection_in("parent")),
    "ItemService.BatchDeleteItems": Rule(ADMIN, scope.collection_in("parent")),
    "CollectionService.CreateCollection": Rule(ADMIN, create_collection),
    "CollectionService.GetCollection": Rule(ADMIN, scope.collection_in("name")),
    "CollectionService.ListCollections": Rule(ADMIN, scope.list_collections),
    "CollectionService.UpdateTuning": Rule(ADMIN, scope.collection_in("name")),
    "CollectionService.ChangeModel": Rule(ADMIN, change_model),
    "CollectionService.DeleteCollection": Rule(ADMIN, scope.collection_in("name")),
    "SignalService.ListMethods": Rule(ADMIN, lambda call, request: call.answer(request)),
    "SignalService.ListSignals": Rule(ADMIN, scope.collection_in("parent")),
    "SignalService.PutSignal": Rule(ADMIN, scope.collection_in("name")),
    "SignalService.TrainSignal": Rule(ADMIN, scope.collection_in("name")),
    "SignalService.DeleteSignal": Rule(ADMIN, scope.collection_in("name")),
    "SignalService.ListTopics": Rule(ADMIN, scope.collection_in("parent")),
    "ConceptService.ListConcepts": Rule(ADMIN, scope.collection_in("parent")),
    "ConceptService.ListQuestions": Rule(ADMIN, scope.collection_in("parent")),
    "ConceptService.SetLabels": Rule(ADMIN, scope.collection_in("parent")),
    "ConceptService.ListLabels": Rule(ADMIN, scope.collection_in("parent")),
    "ConceptService.SaveConcept": Rule(ADMIN, scope.collection_in("name")),
    "ConceptService.DeleteConcept": Rule(ADMIN, scope.collection_in("name")),
    "TaggerService.PutTagger": Rule(ADMIN, scope.collection_in("name")),
    "TaggerService.ListTaggers": Rule(ADMIN, scope.collection_in("parent")),
    "TaggerService.DeleteTagger": Rule(ADMIN, scope.collection_in("name")),
    "DuplicateService.ListDuplicates": Rule(ADMIN, scope.collection_in("parent")),
    "DuplicateService.FindCopies": Rule(ADMIN, scope.collection_in("parent")),
    "DismissalService.CreateDismissal": Rule(ADMIN, scope.collection_in("parent")),
    "DismissalService.ListDismissals": Rule(ADMIN, scope.collection_in("parent")),
    "DismissalService.DeleteDismissal": Rule(ADMIN, scope.collection_in("name")),
    "JobService.Ingest": Rule(ADMIN, scope.collection_in("collection")),
    "JobService.GetJob": Rule(ADMIN, scope.job_in("name")),
    "JobService.ListJobs": Rule(ADMIN, scope.list_jobs),
    "JobService.ListFailures": Rule(ADMIN, scope.job_in("parent")),
    "JobService.CancelJob": Rule(ADMIN, scope.job_in("name")),
    "JobService.ResumeJob": Rule(ADMIN, scope.job_in("name")),
    "JobService.RetryJob": Rule(ADMIN, scope.job_in("name")),
    "JobService.DeleteJob": Rule(ADMIN, scope.job_in("name")),
    "KeyService.CreateKey": Rule(ADMIN, scope.all_collections),
    "KeyService.ListKeys": Rule(ADMIN, scope.all_collections),
    "KeyService.DeleteKey": Rule(ADMIN, scope.all_collections),
}


class Guarded:
    """A servicer behind the policy. Its methods take the caller's key where a servicer's take their context."""

    def __init__(self, context: Context, service: str, servicer: object) -> None:
        self._context, self._service, self._servicer = context, service, servicer

    def __getattr__(self, method: str) -> Callable[[Any, Key], Any]:
        return partial(self._call, method)

    def _call(self, method: str, request: Any, key: Key) -> Any:
        rule = RULES.get(f"{self._service}.{method}")
        if rule is None:
            raise PermissionDeniedError(f"{method} is not offered on the public ports")
        if key.role not in (rule.role, ADMIN):
            raise PermissionDeniedError(f"{method} needs an admin key, and this is a search key")
        answer = getattr(self._servicer, method)
        try:
            return rule.handle(Call(self._context, key, lambda allowed: answer(allowed, key)), request)
        except NotFoundError as error:
            if (key.collections or key.role != ADMIN) and str(error).startswith("there is no collection"):
                raise NotFoundError(str(error).partition(";")[0]) from None  # The rest lists the others.
            raise
