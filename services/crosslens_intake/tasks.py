"""The intake service's Celery tasks."""

import base64
import threading

from google.protobuf.empty_pb2 import Empty

from crosslens.internal.v1.ledger_pb2 import Reading
from crosslens.wiring.service import Context
from crosslens_intake import reading

READ = "intake.read"


def dispatch(context: Context) -> None:
    """Hand out whatever the ledger says is due."""
    claimed = context.peers.ledger.Claim(Empty())
    for batch in claimed.batches:
        context.pipeline.send(batch)
    for due in claimed.readings:
        context.queues.send(READ, base64.b64encode(due.SerializeToString()).decode())


def read(context: Context, stopping: threading.Event, encoded: str) -> None:
    reading.read(context.peers.ledger, Reading.FromString(base64.b64decode(encoded)), stopping)
