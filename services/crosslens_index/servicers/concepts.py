"""The public concept methods, which the gateway passes on. It answers ListQuestions itself."""

import re

from grpc import ServicerContext
from sqlalchemy import Connection

from crosslens import limits, names
from crosslens.errors import FailedPreconditionError, InvalidArgumentError, NotFoundError
from crosslens.v1 import concepts_pb2 as messages
from crosslens.v1.concepts_pb2 import Concept
from crosslens.v1.concepts_pb2_grpc import ConceptServiceServicer
from crosslens.v1.jobs_pb2 import Job
from crosslens.v1.taggers_pb2 import Tagger
from crosslens_index.ledger import collections, concept_labels
from crosslens_index.ledger.collections import AnyRow
from crosslens_index.servicers.taggers import start_tagging
from crosslens_index.state import State


class ConceptServicer(ConceptServiceServicer):
    def __init__(self, state: State) -> None:
        self._state, self._database = state, state.database

    def ListConcepts(
        self, request: messages.ListConceptsRequest, context: ServicerContext
    ) -> messages.ListConceptsResponse:
        row = self._state.collection(request.parent, "parent")
        with self._database.read() as db:
            return messages.ListConceptsResponse(concepts=[_describe(db, row, name) for name in _names(db, row)])

    def SetLabels(self, request: messages.SetLabelsRequest, context: ServicerContext) -> Concept:
        row, name = self._find(request.parent, "parent")
        if not 0 < len(request.labels) <= limits.LABELS:
            raise InvalidArgumentError("labels", f"give from 1 to {limits.LABELS:,}")
        for number, label in enumerate(request.labels):
            if label.digest and not re.fullmatch("[0-9a-f]{32}", label.digest):
                raise InvalidArgumentError(f"labels[{number}].digest", "it is not one that ListLabels gave")
            names.check_item_id(label.id or label.digest, f"labels[{number}].id")
        self._state.check_room()
        with self._database.write() as db:
            if len({name, *_names(db, row)}) > limits.TAGGERS:
                raise FailedPreconditionError(f"a collection may have up to {limits.TAGGERS} concepts")
            concept_labels.change(db, row.id, name, request.labels)
            return _describe(db, row, name)

    def ListLabels(self, request: messages.ListLabelsRequest, context: ServicerContext) -> messages.ListLabelsResponse:
        row, name = self._find(request.parent, "parent")
        with self._database.read() as db:
            return messages.ListLabelsResponse(labels=[each.label for each in concept_labels.read(db, row.id, name)])

    def SaveConcept(self, request: messages.SaveConceptRequest, context: ServicerContext) -> Job:
        row, name = self._find(request.name, "name")
        self._state.check_room()
        with self._database.write() as db:
            concept = _describe(db, row, name)
            if min(concept.right_count, concept.wrong_count) < (least := limits.LABELS_OF_EACH_KIND):
                raise FailedPreconditionError(
                    f'"{name}" needs at least {least} items labelled right and as many labelled wrong, '
                    f"and has {concept.right_count:,} and {concept.wrong_count:,}"
                )
            job = start_tagging(db, row, f"concept/{name}", Tagger(signals=request.signals))
        self._state.announce()
        return job

    def DeleteConcept(self, request: messages.DeleteConceptRequest, context: ServicerContext) -> Job:
        row, name = self._find(request.name, "name")
        with self._database.write() as db:
            if name not in _names(db, row):
                raise NotFoundError(f'there is no concept "{name}"')
            concept_labels.replace(db, row.id, name, ())
            job = start_tagging(db, row, f"concept/{name}", None)
        self._state.announce()
        return job

    def _find(self, resource: str, field: str) -> tuple[AnyRow, str]:
        collection, name = names.parse_concept(resource, field)
        return self._state.collection(collection, field), name


def _names(db: Connection, collection: AnyRow) -> list[str]:
    saved = (
        key.removeprefix("concept/")
        for key in collections.settings_of(collection).taggers
        if key.startswith("concept/")
    )
    return sorted({*saved, *concept_labels.concepts(db, collection.id)})


def _describe(db: Connection, collection: AnyRow, name: str) -> Concept:
    verdicts = [label.right for label, present in concept_labels.read(db, collection.id, name) if present]
    saved = collections.settings_of(collection).taggers.get(f"concept/{name}")
    return Concept(
        name=names.member_name(names.collection_name(collection.name), "concepts", name),
        right_count=sum(verdicts),
        wrong_count=len(verdicts) - sum(verdicts),
        lesson=saved.tagger.lesson if saved else None,
    )
