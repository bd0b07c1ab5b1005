"""The public methods on a collection's signals, which the gateway passes on."""

from collections.abc import Callable

from google.protobuf.empty_pb2 import Empty
from grpc import ServicerContext

from crosslens import names
from crosslens.errors import FailedPreconditionError, NotFoundError
from crosslens.internal.v1.records_pb2 import CollectionSettings, SignalVersion
from crosslens.signals.checks import why_not_ready
from crosslens.signals.descriptions import describe, methods
from crosslens.v1 import signals_pb2 as messages
from crosslens.v1.jobs_pb2 import Job
from crosslens.v1.signals_pb2 import Signal
from crosslens.v1.signals_pb2_grpc import SignalServiceServicer
from crosslens_index import versions
from crosslens_index.ledger import collections, items
from crosslens_index.ledger.work import building, jobs, tagging
from crosslens_index.spaces import drop_unused
from crosslens_index.state import State


class SignalServicer(SignalServiceServicer):
    def __init__(self, state: State) -> None:
        self._state, self._database = state, state.database

    def ListMethods(
        self, request: messages.ListMethodsRequest, context: ServicerContext
    ) -> messages.ListMethodsResponse:
        return methods()

    def ListTopics(self, request: messages.ListTopicsRequest, context: ServicerContext) -> messages.ListTopicsResponse:
        return self._state.context.peers.encoding.ListTopics(request)

    def ListSignals(
        self, request: messages.ListSignalsRequest, context: ServicerContext
    ) -> messages.ListSignalsResponse:
        row = self._state.collection(request.parent, "parent")
        with self._database.read() as db:
            settings, running = collections.settings_by_id(db, row.id), jobs.running(db)
        found = [*settings.signals.items(), *settings.coming.items()]
        described = (_describe(request.parent, name, version, running) for name, version in found)
        return messages.ListSignalsResponse(signals=sorted(described, key=lambda signal: (signal.name, signal.version)))

    def PutSignal(self, request: messages.PutSignalRequest, context: ServicerContext) -> Job:
        def put(settings: CollectionSettings, name: str, filled: bool) -> None:
            if request.signal.stages:
                versions.put(settings, name, request.signal.stages, filled, "signal.stages")
            else:
                versions.add_named(settings, [name], filled, "name")

        return self._start(request.name, put, create=True)

    def TrainSignal(self, request: messages.TrainSignalRequest, context: ServicerContext) -> Job:
        return self._start(request.name, lambda settings, name, _: versions.retrain(settings, _present(settings, name)))

    def DeleteSignal(self, request: messages.DeleteSignalRequest, context: ServicerContext) -> Empty:
        collection, name = names.parse_signal(request.name, "name")
        row = self._state.collection(collection, "name")
        with self._database.write() as db:
            settings = collections.settings_by_id(db, row.id, lock=True)
            versions.remove(settings, _present(settings, name))
            if not (settings.signals or settings.coming):
                raise FailedPreconditionError(f'"{name}" is the only signal of the collection; add another first')
            if tagging.renew_stale(settings):
                building.start(db, row, settings)
            collections.save_settings(db, settings)
        with self._database.write() as db:  # The vectors go only once no settings name them.
            drop_unused(self._state.store, collections.settings_by_id(db, row.id, lock=True))
        return Empty()

    def _start(
        self, resource: str, change: Callable[[CollectionSettings, str, bool], None], *, create: bool = False
    ) -> Job:
        collection, name = names.parse_signal(resource, "name")
        self._state.check_room()
        with self._database.write() as db:
            row = (collections.get_or_create if create else collections.get)(
                db, names.parse_collection(collection, "name")
            )
            settings = collections.settings_by_id(db, row.id, lock=True)
            change(settings, name, items.any_in(db, row.id))
            if name in settings.coming:
                versions.ask_again(settings, name)
            job = building.start(db, row, settings)
        self._state.announce()
        return job


def _present(settings: CollectionSettings, name: str) -> str:
    if name not in settings.signals and name not in settings.coming:
        has = ", ".join(sorted({*settings.signals, *settings.coming}))
        raise NotFoundError(f'the collection has no signal "{name}"; it has {has}')
    return name


def _describe(collection: str, name: str, version: SignalVersion, running: list[int]) -> Signal:
    signal = describe(names.signal_name(collection, name), tuple(version.stages))
    signal.version, signal.state = version.version, Signal.STATE_READY
    if version.state:
        signal.state = Signal.STATE_BUILDING if version.job in running else Signal.STATE_WAITING
        signal.problem = why_not_ready(name, version)
    return signal
