"""Reads a job's sources, and reports what is found to the ledger piece by piece."""

import logging
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from crosslens import limits, names
from crosslens.errors import InvalidArgumentError
from crosslens.fields import check_fields, to_struct
from crosslens.internal.v1.ledger_pb2 import Reading, ReportRequest
from crosslens.internal.v1.ledger_pb2_grpc import LedgerServiceStub
from crosslens.internal.v1.records_pb2 import Record
from crosslens.locations import stamped
from crosslens_intake.sources.findings import Entry, Finding, Notice, Skipped, Unreadable
from crosslens_intake.sources.kinds import read_source

logger = logging.getLogger(__name__)

_PIECE_RECORDS = 512
_PIECE_SECONDS = 1


def read(ledger: LedgerServiceStub, reading: Reading, stopping: threading.Event) -> None:
    piece, begun = ReportRequest(job=reading.job, attempt=reading.attempt), time.monotonic()
    seen: set[str] = set()
    for source, finding in _findings(reading):
        if isinstance(finding, Entry):
            # Overlapping folders name the same file twice.
            if (identity := finding.id + "\0" + finding.origin) in seen:
                continue
            seen.add(identity)
        _add(piece, source, finding)
        if len(piece.records) + len(piece.failures) >= _PIECE_RECORDS or time.monotonic() - begun > _PIECE_SECONDS:
            if stopping.is_set() or not ledger.Report(piece).go_on:
                return
            piece, begun = ReportRequest(job=reading.job, attempt=reading.attempt), time.monotonic()
    piece.last = True
    ledger.Report(piece)


def _findings(reading: Reading) -> Iterator[tuple[str, Finding]]:
    for source in reading.request.sources:
        try:
            for finding in read_source(Path(source), reading.request.columns):
                yield source, finding
        except InvalidArgumentError as error:
            yield source, Unreadable(source, error.reason.removeprefix(f"{Path(source).name}: "))
        except Exception as error:
            logger.exception("reading %s failed", source)
            yield source, Unreadable(source, f"it could not be read to its end: {error}")


def _add(piece: ReportRequest, source: str, finding: Finding) -> None:
    match finding:
        case Entry():
            try:
                piece.records.append(_record(source, finding))
                piece.origins.append(finding.origin)
            except InvalidArgumentError as error:
                piece.failures.add(source=finding.origin, reason=str(error))
        case Unreadable():
            piece.failures.add(source=finding.origin, reason=finding.reason)
        case Skipped():
            piece.skipped += 1
        case Notice():
            piece.notices.append(finding.text)


def _record(source: str, entry: Entry) -> Record:
    fields = to_struct(entry.fields)
    check_fields(fields, "fields")
    if len(entry.pictures) > limits.PICTURES_PER_ITEM:
        raise InvalidArgumentError("pictures", f"an item may have up to {limits.PICTURES_PER_ITEM} pictures")
    item_id = names.check_item_id(entry.id, "id")
    return Record(id=item_id, fields=fields, pictures=map(stamped, entry.pictures), source=source)
