"""Settles what has become of the items that a reading did not see."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import cache
from pathlib import Path

from crosslens.internal.v1.ledger_pb2 import ListRecordsRequest, Reading, Removal
from crosslens.internal.v1.ledger_pb2_grpc import LedgerServiceStub
from crosslens.internal.v1.records_pb2 import Record
from crosslens.locations import printable
from crosslens_intake.reading.moves import Arrivals, has_vanished, path_of
from crosslens_intake.reading.reporter import Reporter
from crosslens_intake.reading.scan import Scan, Scanner

LARGE_SOURCE = 50
"""From this many items on, pruning over a fifth of a source needs confirming."""


def settle(
    ledger: LedgerServiceStub, reading: Reading, reporter: Reporter, scanner: Scanner, scans: Sequence[Scan]
) -> None:
    request = reading.order.request
    # An earlier attempt may have added the new files. And no prune may take labels that a copy could keep.
    any_file = request.prune or reading.attempt > 1
    arrived = {item_id: file for item_id, file in scanner.files.items() if any_file or item_id in reporter.added}
    if not (arrived or request.prune or request.moved_from):
        return
    arrivals, gone = Arrivals(arrived), {scan.source: list[Removal]() for scan in scans}
    seen = {item_id for scan in scans for item_id in scan.ids}
    emptied_folder = cache(_emptied_folder)
    held, emptied = Counter[str](), defaultdict[str, Counter[Path]](Counter)
    twins = Counter[str]()
    for record in records_of(ledger, reading.collection_id):
        if request.moved_from and record.source and Path(record.source).is_relative_to(request.moved_from):
            # Left behind, it belongs to the new place, and can be pruned from there.
            record.source = request.sources[0]
            reporter.piece.records.append(record)
            reporter.piece.origins.append(record.id)
        is_file = record.HasField("file")
        unseen_file = is_file and record.id not in seen
        if unseen_file and arrivals.has_twin_of(record):
            twins[record.source] += 1
        if unseen_file and (heir := arrivals.heir_of(record)):
            reporter.piece.moves.add(old_id=record.id, new_id=heir)
        elif request.prune and (source := _source_of(record, gone)):
            held[source] += 1
            path = path_of(record) if is_file else None
            if record.id not in seen and (not path or scanner.exclusions.covers(str(path)) or has_vanished(path)):
                gone[source].append(Removal(id=record.id, source=record.source))
                if path and (folder := emptied_folder(path.parent)):
                    emptied[source][folder] += 1
        reporter.send_if_due()
    for source, count in twins.most_common(1):
        reporter.piece.notices.append(
            f"{count:,} of the new files were also in {printable(source)}, which is missing, so they are there twice. "
            "If it has moved, ingest its new place again with --moved-from and that path"
        )
    for scan in scans:
        if gone[scan.source]:
            worry = (
                "" if request.confirm_prune else _worry(len(gone[scan.source]), held[scan.source], emptied[scan.source])
            )
            _prune(reporter, scan, gone[scan.source], worry)


def _worry(gone: int, held: int, emptied: Counter[Path]) -> str:
    """Why the user should confirm a prune, if they should."""
    if held >= LARGE_SOURCE and 5 * gone > held:
        return f"{gone:,} of its {held:,} items have gone"
    for folder, count in emptied.most_common(1):
        if count > 1:
            return f"{printable(folder)} is suddenly empty, as when a drive is not mounted"
    return ""


def _emptied_folder(folder: Path) -> Path | None:
    """The nearest folder that still exists, if it is empty."""
    try:
        return None if any(folder.iterdir()) else folder
    except FileNotFoundError:
        return _emptied_folder(folder.parent) if folder.name else None
    except OSError:
        return None


def _prune(reporter: Reporter, scan: Scan, gone: Sequence[Removal], worry: str) -> None:
    if scan.doubt:
        reporter.piece.failures.add(source=scan.source, reason=f"nothing was pruned, since {scan.doubt}")
    elif worry:
        reporter.piece.failures.add(source=scan.source, reason=f"nothing was pruned, since {worry}; --yes confirms it")
        reporter.piece.unconfirmed_removals += len(gone)
    else:
        for removal in gone:
            reporter.piece.removals.append(removal)
            reporter.send_if_due()


def _source_of(record: Record, sources: Container[str]) -> str | None:
    """A file belongs to every folder that it is in, whichever of them was ingested last."""
    if record.source in sources:
        return record.source
    if not record.HasField("file"):
        return None
    return next((str(folder) for folder in path_of(record).parents if str(folder) in sources), None)


def records_of(ledger: LedgerServiceStub, collection_id: str) -> Iterator[Record]:
    request = ListRecordsRequest(collection_id=collection_id)
    while records := ledger.ListRecords(request).records:
        yield from records
        request.after = records[-1].id
