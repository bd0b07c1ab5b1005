"""Reports a reading to the ledger piece by piece."""

import threading
import time

from crosslens.internal.v1.ledger_pb2 import Reading, ReportRequest
from crosslens.internal.v1.ledger_pb2_grpc import LedgerServiceStub
from crosslens.priority import give_way

_PIECE_ENTRIES = 512
_PIECE_SECONDS = 1


class StoppedError(Exception):
    """The job was cancelled or handed to a later attempt, or the service is stopping."""


class Reporter:
    def __init__(self, ledger: LedgerServiceStub, reading: Reading, stopping: threading.Event) -> None:
        self._ledger, self._reading, self._stopping = ledger, reading, stopping
        self.added: set[str] = set()
        """The ids that were new to the collection."""
        self._begin()

    def send_if_due(self) -> None:
        give_way()
        piece = self.piece
        entries = len(piece.records) + len(piece.failures) + len(piece.moves) + len(piece.removals)
        if entries >= _PIECE_ENTRIES or time.monotonic() - self._begun > _PIECE_SECONDS:
            self.send()

    def send(self) -> None:
        if self._stopping.is_set() or not (response := self._ledger.Report(self.piece)).go_on:
            raise StoppedError
        self.added.update(response.added)
        self._begin()

    def _begin(self) -> None:
        self.piece = ReportRequest(job=self._reading.job, attempt=self._reading.attempt)
        self._begun = time.monotonic()
