"""Puts the index service together."""

from collections.abc import Iterator
from functools import partial

import grpc

from crosslens.errors import UnavailableError
from crosslens.extras import check_extra
from crosslens.internal.v1.duplicates_pb2_grpc import add_ContentServiceServicer_to_server
from crosslens.internal.v1.keyring_pb2_grpc import add_KeyringServiceServicer_to_server
from crosslens.internal.v1.ledger_pb2_grpc import add_LedgerServiceServicer_to_server
from crosslens.internal.v1.maintenance_pb2_grpc import add_MaintenanceServiceServicer_to_server
from crosslens.internal.v1.points_pb2_grpc import add_PointServiceServicer_to_server
from crosslens.settings import Settings
from crosslens.telemetry.readings import Reading
from crosslens.v1.collections_pb2_grpc import add_CollectionServiceServicer_to_server
from crosslens.v1.concepts_pb2_grpc import add_ConceptServiceServicer_to_server
from crosslens.v1.duplicates_pb2_grpc import add_DismissalServiceServicer_to_server
from crosslens.v1.jobs_pb2_grpc import add_JobServiceServicer_to_server
from crosslens.v1.signals_pb2_grpc import add_SignalServiceServicer_to_server
from crosslens.v1.taggers_pb2_grpc import add_TaggerServiceServicer_to_server
from crosslens.wiring.pipeline import INDEX
from crosslens.wiring.service import Context, Service, Tasks
from crosslens_index import tasks
from crosslens_index.ledger import collections
from crosslens_index.ledger.database import Database
from crosslens_index.ledger.work import batches, jobs
from crosslens_index.maintenance.holdings import check_same_store
from crosslens_index.servicers.collections import CollectionServicer
from crosslens_index.servicers.concepts import ConceptServicer
from crosslens_index.servicers.duplicates import ContentServicer, DismissalServicer
from crosslens_index.servicers.jobs import JobServicer
from crosslens_index.servicers.keys import KeyringServicer
from crosslens_index.servicers.ledger import LedgerServicer
from crosslens_index.servicers.maintenance import MaintenanceServicer
from crosslens_index.servicers.points import PointServicer
from crosslens_index.servicers.signals import SignalServicer
from crosslens_index.servicers.taggers import TaggerServicer
from crosslens_index.state import State
from crosslens_index.stores.contract import VectorStore
from crosslens_index.stores.edge import EdgeStore


class IndexService(Service):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._state = State(context, Database(context.settings.ledger_url), _open_store(context.settings))
        if context.settings.clustered:
            check_same_store(self._state)

    def register(self, server: grpc.Server) -> None:
        add_LedgerServiceServicer_to_server(LedgerServicer(self._state), server)
        add_PointServiceServicer_to_server(PointServicer(self._state), server)
        add_CollectionServiceServicer_to_server(CollectionServicer(self._state), server)
        add_SignalServiceServicer_to_server(SignalServicer(self._state), server)
        add_TaggerServiceServicer_to_server(TaggerServicer(self._state), server)
        add_ConceptServiceServicer_to_server(ConceptServicer(self._state), server)  # type: ignore[abstract]
        add_DismissalServiceServicer_to_server(DismissalServicer(self._state), server)
        add_ContentServiceServicer_to_server(ContentServicer(self._state), server)
        add_JobServiceServicer_to_server(JobServicer(self._state), server)  # type: ignore[abstract]
        add_MaintenanceServiceServicer_to_server(MaintenanceServicer(self._state), server)
        add_KeyringServiceServicer_to_server(KeyringServicer(self._state), server)

    def tasks(self) -> Tasks:
        return {INDEX: partial(tasks.apply, self._state)}

    def obstacle(self) -> str:
        try:
            with self._state.database.read() as db:
                collections.page(db, "", 1)
        except UnavailableError as error:
            return str(error)
        return ""

    def readings(self) -> Iterator[Reading]:
        with self._state.database.read() as db:
            counts = {collections.name_of(db, each): collections.counts(db, each) for each in collections.ids(db)}
            running = len(jobs.running(db))
        yield Reading("items", "Items that can be found.", "collection", {n: c[0] for n, c in counts.items()})
        yield Reading(
            "pending_writes", "Writes not yet searchable.", "collection", {n: c[1] for n, c in counts.items()}
        )
        yield Reading("jobs", "Jobs.", "state", {"running": running})

    def start_working(self) -> None:
        """An in-memory queue died with the last process, so nobody holds the leases that it left."""
        if not self.context.settings.clustered:
            with self._state.database.write() as db:
                batches.void_leases(db)
                for job_id in jobs.running(db):
                    jobs.resume(db, job_id)

    def close(self) -> None:
        self._state.store.close()
        self._state.database.close()


def _open_store(settings: Settings) -> VectorStore:
    if settings.qdrant_url is None:
        return EdgeStore(settings.home / "vectors")
    check_extra("CROSSLENS_QDRANT_URL", "cluster")
    from crosslens_index.stores.server import connect

    return connect(settings.qdrant_url, settings.qdrant_api_key)
