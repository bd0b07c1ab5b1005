"""The public tagger methods, which the gateway passes on."""

from collections.abc import Sequence

from grpc import ServicerContext
from sqlalchemy import Connection

from crosslens import limits, names
from crosslens.errors import FailedPreconditionError, InvalidArgumentError, NotFoundError
from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens.methods.classifiers import CLASSIFIER_NAMES
from crosslens.records import CONCEPTS, INFERRED
from crosslens.signals.checks import check_in_use
from crosslens.signals.stored import signals_in_use, views_of
from crosslens.v1 import taggers_pb2 as messages
from crosslens.v1.jobs_pb2 import Job
from crosslens.v1.taggers_pb2 import Tagger
from crosslens.v1.taggers_pb2_grpc import TaggerServiceServicer
from crosslens_index.ledger import collections
from crosslens_index.ledger.collections import AnyRow
from crosslens_index.ledger.work import building, tagging
from crosslens_index.state import State

_LONGEST_WORD = 100


class TaggerServicer(TaggerServiceServicer):
    def __init__(self, state: State) -> None:
        self._state, self._database = state, state.database

    def PutTagger(self, request: messages.PutTaggerRequest, context: ServicerContext) -> Job:
        collection, field = names.parse_tagger(request.name, "name")
        if field in (CONCEPTS, INFERRED, "id", "path", "variants"):
            raise InvalidArgumentError("name", f'"{field}" has a meaning of its own; name another field')
        row = self._state.collection(collection, "name")
        self._state.check_room()
        with self._database.write() as db:
            job = start_tagging(db, row, f"field/{field}", _checked(request.tagger, collections.settings_of(row)))
        self._state.announce()
        return job

    def ListTaggers(
        self, request: messages.ListTaggersRequest, context: ServicerContext
    ) -> messages.ListTaggersResponse:
        response = messages.ListTaggersResponse()
        for key, version in sorted(
            collections.settings_of(self._state.collection(request.parent, "parent")).taggers.items()
        ):
            if key.startswith("field/"):
                response.taggers.append(version.tagger)
                response.taggers[-1].name = names.member_name(request.parent, "taggers", key.removeprefix("field/"))
        return response

    def DeleteTagger(self, request: messages.DeleteTaggerRequest, context: ServicerContext) -> Job:
        collection, field = names.parse_tagger(request.name, "name")
        row = self._state.collection(collection, "name")
        settings, key = collections.settings_of(row), f"field/{field}"
        if key not in settings.taggers and key not in settings.due_taggers:
            raise NotFoundError(f'no tagger gives the field "{field}"')
        with self._database.write() as db:
            job = start_tagging(db, row, key, None)
        self._state.announce()
        return job


def start_tagging(db: Connection, collection: AnyRow, key: str, tagger: Tagger | None) -> Job:
    """With no tagger, the job takes back what the one with this key gave."""
    settings = collections.settings_by_id(db, collection.id, lock=True)
    if tagger:
        _check_signals(settings, tagger.signals)
    if len({key, *settings.taggers, *settings.due_taggers}) > limits.TAGGERS and tagger:
        raise FailedPreconditionError(f"a collection may have up to {limits.TAGGERS} taggers and saved concepts")
    tagging.make_due(settings, key, tagger)
    return building.start(db, collection, settings)


def _check_signals(settings: CollectionSettings, signals: Sequence[str]) -> None:
    check_in_use(settings, signals)
    for name in signals:
        if name != "words" and not views_of(settings, [name]):
            raise InvalidArgumentError("signals", f'"{name}" has no dense vector to learn from')


def _checked(given: Tagger, settings: CollectionSettings) -> Tagger:
    tagger = Tagger.FromString(given.SerializeToString())
    tagger.method, tagger.name = given.method or Tagger.METHOD_CLASSIFIER, ""
    tagger.words[:] = {word.casefold(): word for each in given.words if (word := " ".join(each.split()))}.values()
    if tagger.method not in Tagger.Method.values():
        raise InvalidArgumentError("tagger.method", f"choose from {', '.join(Tagger.Method.keys()[1:])}")
    owners = {"classifier": Tagger.METHOD_CLASSIFIER, "words": Tagger.METHOD_WORDS, "clusters": Tagger.METHOD_CLUSTERS}
    for option, method in owners.items():
        if getattr(tagger, option) and tagger.method != method:
            raise InvalidArgumentError(f"tagger.{option}", f"it goes only with {Tagger.Method.Name(method)}")
    if tagger.classifier not in ("", *CLASSIFIER_NAMES):
        raise InvalidArgumentError("tagger.classifier", f"choose from {', '.join(CLASSIFIER_NAMES)}")
    if tagger.clusters and not 2 <= tagger.clusters <= limits.CLUSTERS:
        raise InvalidArgumentError("tagger.clusters", f"{tagger.clusters} is not between 2 and {limits.CLUSTERS}")
    if not 0 <= tagger.min_confidence <= 1:
        raise InvalidArgumentError("tagger.min_confidence", f"{tagger.min_confidence} is not between 0 and 1")
    if tagger.method == Tagger.METHOD_WORDS:
        if not 0 < len(tagger.words) <= limits.TAG_WORDS or max(map(len, tagger.words)) > _LONGEST_WORD:
            raise InvalidArgumentError(
                "tagger.words", f"give 1 to {limits.TAG_WORDS:,}, each of up to {_LONGEST_WORD} characters"
            )
        if not ((semantic := signals_in_use(settings).get("semantic")) and semantic.shared_space):
            raise FailedPreconditionError('tagging by words needs the signal "semantic", not compressed')
    return tagger
