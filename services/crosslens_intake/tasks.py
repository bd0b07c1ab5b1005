"""The intake service's Celery tasks."""

import base64
import threading
from contextlib import suppress

from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import Message

from crosslens.extras import has_extra, lacking_extra
from crosslens.internal.v1.ledger_pb2 import Reading, RenewRequest
from crosslens.telemetry.work import REQUEST_ID, working
from crosslens.wiring.leases import holding
from crosslens.wiring.pipeline import patiently
from crosslens.wiring.queues import LEARN, TRAIN
from crosslens.wiring.service import Context
from crosslens_intake.reading.departures import settle
from crosslens_intake.reading.reporter import Reporter, StoppedError
from crosslens_intake.reading.scan import Scanner

READ = "intake.read"


def dispatch(context: Context) -> None:
    """Hand out whatever the ledger says is due."""
    with patiently("claimed work"):
        claimed = context.peers.ledger.Claim(Empty())
        for batch in claimed.batches:
            with working("task", "intake.hand_out", {REQUEST_ID: f"batch-{batch.id}"}):
                context.pipeline.send(batch)
        for due in claimed.readings:
            context.queues.send(READ, _encoded(due))
        for training in claimed.trainings:
            context.queues.send(TRAIN, _encoded(training))
        for tagging in claimed.taggings:
            context.queues.send(LEARN, _encoded(tagging))


def read(context: Context, stopping: threading.Event, encoded: str) -> None:
    ledger, reading = context.peers.ledger, Reading.FromString(base64.b64decode(encoded))
    lease = holding(ledger, RenewRequest(job=reading.job), context.settings.lease_seconds)
    with patiently(f"job {reading.job}"), lease, suppress(StoppedError):
        reporter = Reporter(ledger, reading, stopping)
        scanner = Scanner(context, reading, reporter)
        scans = [scanner.scan(source) for source in reading.order.request.sources]
        reporter.send()
        settle(ledger, reading, reporter, scanner, scans)
        if kinds := [f"{count:,} {kind}" for kind, count in scanner.skipped.most_common(8)]:
            reporter.piece.notices.append(f"Skipped: {', '.join(kinds)}{' and others' * (len(scanner.skipped) > 8)}")
        if not has_extra("speech") and any(file.medium == "recording" for file in scanner.files.values()):
            reporter.piece.notices.append(lacking_extra("Searching what is said in recordings", "speech"))
        reporter.piece.last = True
        reporter.send()


def _encoded(message: Message) -> str:
    return base64.b64encode(message.SerializeToString()).decode()
