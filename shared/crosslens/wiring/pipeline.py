"""Carries a batch from stage to stage. The batch waits in a blob, and the task carries only its key."""

import logging
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError

from crosslens.errors import UnavailableError
from crosslens.fields import from_struct, texts_of
from crosslens.internal.v1.records_pb2 import Batch, BatchItem
from crosslens.wiring.blobs import Blobs
from crosslens.wiring.queues import Queues

logger = logging.getLogger(__name__)

IMAGE, TEXT, ENCODING, INDEX = "image.extract", "text.extract", "encoding.encode", "index.apply"
BATCH_PREFIX = "batches"

_HAS_WORK: dict[str, Callable[[BatchItem], bool]] = {
    IMAGE: lambda item: bool(item.record.pictures),
    TEXT: lambda item: bool(texts_of(from_struct(item.record.fields))),
    ENCODING: lambda item: bool(item.parts),
}


class Pipeline:
    def __init__(self, queues: Queues, blobs: Blobs) -> None:
        self._queues, self._blobs = queues, blobs

    def send(self, batch: Batch, after: str | None = None) -> None:
        """Send a batch to the next stage that has work in it."""
        stages = list(_HAS_WORK)
        ahead = stages[stages.index(after) + 1 :] if after else stages
        stage = next((stage for stage in ahead if any(map(_HAS_WORK[stage], batch.items))), INDEX)
        key = f"{BATCH_PREFIX}/{batch.id}-{uuid.uuid4().hex}"
        self._blobs.write(key, batch.SerializeToString())
        self._queues.send(stage, key)

    def take(self, key: str) -> Batch | None:
        """The batch, or None for a task that ran before. If its taker dies, the lease brings it back."""
        data = self._blobs.read(key)
        self._blobs.delete(key)
        return Batch.FromString(data) if data else None

    def run(self, stage: str, work: Callable[[Batch], None], key: str) -> None:
        """Let a stage work on a batch, and send it on. A fault fails the batch's items, so that their job ends."""
        batch = self.take(key)
        if batch is None:
            return
        try:
            work(batch)
        except (UnavailableError, CancelledError) as error:
            logger.info("batch %d waits for its lease to lapse: %s", batch.id, error)
            return
        except Exception as error:
            logger.exception("%s failed on batch %d", stage, batch.id)
            for item in batch.items:
                del item.parts[:]
                item.errors.append(f"the {stage.partition('.')[0]} service failed: {error}")
            stage = ENCODING
        self.send(batch, after=stage)
