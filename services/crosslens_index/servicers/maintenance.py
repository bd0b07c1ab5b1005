"""Check, backup and restore, one at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from google.protobuf.empty_pb2 import Empty
from grpc import ServicerContext

from crosslens.errors import FailedPreconditionError
from crosslens.internal.v1.maintenance_pb2 import BackupRequest, CheckResponse, Diagnosis, RestoreResponse
from crosslens.internal.v1.maintenance_pb2_grpc import MaintenanceServiceServicer
from crosslens.v1.collections_pb2 import Collection
from crosslens_index.ledger import collections
from crosslens_index.maintenance.backup import back_up
from crosslens_index.maintenance.checking import check
from crosslens_index.maintenance.diagnosing import diagnose
from crosslens_index.maintenance.restoring import restore
from crosslens_index.state import State


class MaintenanceServicer(MaintenanceServiceServicer):
    def __init__(self, state: State) -> None:
        self._state, self._lock = state, threading.Lock()

    def Check(self, request: Empty, context: ServicerContext) -> CheckResponse:
        with self._alone("check the home"):
            return check(self._state)

    def Diagnose(self, request: Empty, context: ServicerContext) -> Diagnosis:
        return diagnose(self._state)

    def Backup(self, request: BackupRequest, context: ServicerContext) -> Collection:
        collection = self._state.collection(request.collection, "collection")
        with self._alone(f"write {request.path}"):
            back_up(self._state, collection, Path(request.path))
        with self._state.database.read() as db:
            return collections.describe(db, collection)

    def Restore(self, request: BackupRequest, context: ServicerContext) -> RestoreResponse:
        with self._alone(f"restore {request.path}"):
            return restore(self._state, Path(request.path), request.collection)

    @contextmanager
    def _alone(self, what: str) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except OSError as error:
            raise FailedPreconditionError(f"cannot {what}: {error.strerror or error}") from None
