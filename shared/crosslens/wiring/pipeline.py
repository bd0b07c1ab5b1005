"""Carries a batch from stage to stage. The batch waits on a shelf, and the task carries only its key."""

import errno
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager

from crosslens.errors import ResourceExhaustedError, UnavailableError
from crosslens.internal.v1.ledger_pb2 import RenewRequest
from crosslens.internal.v1.ledger_pb2_grpc import LedgerServiceStub
from crosslens.internal.v1.records_pb2 import Batch, BatchItem
from crosslens.records import media_of, texts_in
from crosslens.wiring.leases import holding
from crosslens.wiring.queues import Queues
from crosslens.wiring.storage.shelves import Shelf

logger = logging.getLogger(__name__)

IMAGE, TEXT, ENCODING, TAGGING, INDEX = "image.extract", "text.extract", "encoding.encode", "ranking.tag", "index.apply"

_HAS_WORK: dict[str, Callable[[Batch, BatchItem], bool]] = {
    IMAGE: lambda _, item: bool(item.record.pictures) or item.record.HasField("recording"),
    TEXT: lambda _, item: bool(
        item.parts or len(media_of(item.record)) > len(item.record.pictures) or texts_in(item.record)
    ),
    ENCODING: lambda _, item: bool(item.parts or item.record.vectors),
    TAGGING: lambda batch, item: bool(batch.settings.taggers and item.parts),
}


class Pipeline:
    def __init__(self, queues: Queues, shelf: Shelf, ledger: LedgerServiceStub, lease_seconds: float) -> None:
        self._queues, self._shelf, self._ledger, self._lease_seconds = queues, shelf, ledger, lease_seconds

    def send(self, batch: Batch, after: str | None = None) -> None:
        """Send a batch to the next stage that has work in it."""
        stages = list(_HAS_WORK)
        ahead = stages[stages.index(after) + 1 :] if after else stages
        stage = next((stage for stage in ahead if any(_HAS_WORK[stage](batch, item) for item in batch.items)), INDEX)
        key = f"{batch.id}-{stage}"  # One that is handed out again takes the place of the one that waits.
        self._shelf.put(key, batch)
        self._queues.send(stage, key)

    def run(self, stage: str, work: Callable[[Batch], None], key: str) -> None:
        """Let a stage work on a batch, and send it on. A fault fails the batch's items, so that their job ends."""
        with patiently(f"batch {key}"):
            if (batch := self._shelf.take(key)) is None:
                return
            try:
                with holding(self._ledger, RenewRequest(batch=batch.id), self._lease_seconds):
                    work(batch)
            except Exception as error:
                if _will_pass(error):
                    raise
                logger.exception("%s failed on batch %d", stage, batch.id)
                for item in batch.items:
                    del item.parts[:]
                    item.faulted = True
                    item.errors.append(f"the {stage.partition('.')[0]} service failed: {error}")
                stage = TAGGING
            self.send(batch, after=stage)


@contextmanager
def patiently(work: str) -> Iterator[None]:
    """Drop leased work that meets an obstacle which is no fault of its own. It comes back when its lease lapses."""
    try:
        yield
    except Exception as error:
        if not _will_pass(error):
            raise
        logger.info("%s waits for its lease to lapse: %s", work, error)


def _will_pass(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return isinstance(error, UnavailableError | ResourceExhaustedError | CancelledError)
