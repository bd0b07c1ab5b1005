"""Reads one source, and remembers what it held."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from crosslens import limits, names
from crosslens.errors import CrosslensError, InvalidArgumentError
from crosslens.fields import check_fields, to_struct
from crosslens.internal.v1.ledger_pb2 import Reading
from crosslens.internal.v1.records_pb2 import Record
from crosslens.locations import is_url, printable, stamped, under_roots
from crosslens.wiring.service import Context
from crosslens_intake.reading.reporter import Reporter, StoppedError
from crosslens_intake.sources.catalogue.reader import read_catalogue
from crosslens_intake.sources.findings import Entry, FileEntry, Finding, Notice, Skipped, Unreadable
from crosslens_intake.sources.folder.exclusions import Exclusions
from crosslens_intake.sources.folder.file_records import file_id, file_record
from crosslens_intake.sources.folder.walk import Walk
from crosslens_intake.sources.kinds import is_catalogue

logger = logging.getLogger(__name__)


@dataclass
class Scan:
    source: str
    ids: set[str] = field(default_factory=set)
    doubt: str = ""
    """Why an item that was not seen may still be there."""


class Scanner:
    """Scans the sources of one reading."""

    def __init__(self, context: Context, reading: Reading, reporter: Reporter) -> None:
        self._context, self._reading, settings = context, reading, context.settings
        self._reporter, self._confined, self._moved_from = (
            reporter,
            reading.order.confined,
            reading.order.request.moved_from,
        )
        self._sources = {source.location: source for source in reading.sources}
        self._check = partial(under_roots, roots=settings.roots) if self._confined else lambda path: path
        self.exclusions = Exclusions(reading.sources)
        self._walk = Walk(self.exclusions, settings.home.resolve(), self._check)
        self.files: dict[str, FileEntry] = {}
        self.skipped: Counter[str] = Counter()

    def scan(self, source: str) -> Scan:
        scan, path, excluded_before = Scan(source), Path(source), self.skipped["excluded"]
        top = next((each for each in reversed(path.parents) if str(each) in self._sources), path)
        for finding in self._crawl(scan) if is_url(source) else self._findings(scan):
            match finding:
                case FileEntry():
                    self._add_file(scan, finding, top)
                case Entry():
                    self._add_row(scan, finding)
                case Unreadable():
                    self._reporter.piece.failures.add(source=finding.origin, reason=finding.reason)
                    # Whether a file is still there can be looked up. A bad row may have been any item.
                    scan.doubt = scan.doubt or ("" if path.is_dir() else "some of it could not be read")
                case Skipped():
                    self._reporter.piece.skipped += 1
                    self.skipped[finding.kind] += 1
                case Notice():
                    self._reporter.piece.notices.append(finding.text)
            self._reporter.send_if_due()
        if not scan.ids and self.skipped["excluded"] == excluded_before:
            empty = "it is empty or cannot be read, as when a drive is not mounted"
            scan.doubt = scan.doubt or ("no product was found" if is_url(source) else empty)
        return scan

    def _findings(self, scan: Scan) -> Iterator[Finding]:
        path = Path(scan.source)
        columns = self._sources[scan.source].columns if scan.source in self._sources else {}
        try:
            self._check(path)
            if is_catalogue(path, columns):
                yield from read_catalogue(path, columns, Path(self._moved_from) if self._moved_from else None)
            else:
                yield from self._walk.folder(scan.source) if path.is_dir() else self._walk.file(path)
            return
        except InvalidArgumentError as error:
            reason = error.reason.removeprefix(f"{path.name}: ")
        except OSError as error:
            reason = f"it cannot be read: {error.strerror or error}"
        except Exception as error:
            logger.exception("reading %s failed", path)
            reason = f"it could not be read to its end: {error}"
        scan.doubt = "it could not be read"
        yield Unreadable(scan.source, reason)

    def _crawl(self, scan: Scan) -> Iterator[Finding]:
        from crosslens_intake.sources.site.reader import read_site  # Folders have no need of an HTML parser.

        try:
            yield from read_site(self._context, self._reading, scan.source, self._reporter.send_if_due)
        except StoppedError, CrosslensError:  # These are the reporter's, and say nothing of the shop.
            raise
        except Exception as error:
            logger.exception("crawling %s failed", scan.source)
            yield Unreadable(scan.source, f"it could not be crawled to its end: {error}")

    def _add_file(self, scan: Scan, entry: FileEntry, top: Path) -> None:
        scan.ids.add(item_id := file_id(entry.path))
        if item_id in self.files:  # Overlapping folders name the same file twice.
            return
        self.files[item_id] = entry
        formerly = [each for each in (entry.raw, entry.motion) if each]
        if self._moved_from:
            formerly += [
                str(self._moved_from / Path(each).relative_to(scan.source)) for each in (entry.path, *formerly)
            ]
        self._add(
            scan, file_record(entry, top, confined=self._confined), printable(entry.path), [*map(file_id, formerly)]
        )

    def _add_row(self, scan: Scan, entry: Entry) -> None:
        scan.ids.add(entry.id)
        try:
            fields = to_struct(entry.fields)
            check_fields(fields, "fields")
            if len(entry.pictures) > limits.PICTURES_PER_ITEM:
                raise InvalidArgumentError("pictures", f"an item may have up to {limits.PICTURES_PER_ITEM} pictures")
            pictures = [stamped(location, confined=self._confined) for location in entry.pictures]
            record = Record(id=names.check_item_id(entry.id, "id"), fields=fields, pictures=pictures)
        except InvalidArgumentError as error:
            self._reporter.piece.failures.add(source=entry.origin, reason=str(error))
        else:
            self._add(scan, record, entry.origin, [entry.former_id] if entry.former_id else [])

    def _add(self, scan: Scan, record: Record, origin: str, former_ids: list[str]) -> None:
        piece = self._reporter.piece
        record.source = scan.source
        piece.records.append(record)
        piece.origins.append(origin)
        for former_id in former_ids:
            piece.moves.add(old_id=former_id, new_id=record.id)
