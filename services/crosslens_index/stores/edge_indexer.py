"""Builds a shard's HNSW index on a copy, brings the copy up to date, and swaps it in. Searches go on throughout."""

import logging
import math
import secrets
import shutil
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import cache
from itertools import batched
from pathlib import Path

import qdrant_edge as edge
from qdrant_edge import UpdateOperation as Update

from crosslens_index.stores import conditions, edge_files, edge_optimizer
from crosslens_index.stores.contract import SCROLL_PAGE
from crosslens_index.stores.edge_objects import where
from crosslens_index.stores.edge_shard import DRAFT, Shard

_log = logging.getLogger(__name__)

_RETRY_SECONDS = 600
_GROWTH = 0.05
_PROGRESS = 0.75
_COPIES_OF_ROOM = 3
"""The copy, the segments that are built from it, and as much again for the writes that go on."""


@dataclass(frozen=True)
class Schedule:
    points: int = 20_000
    """With fewer unindexed points than this, an exact search is quick enough."""
    quiet_seconds: float = 5
    """How long writes must have been no more than a trickle. A build would slow a bulk load, and soon be outgrown."""
    trickle: float = 200
    """In points a second."""
    patience_seconds: float = 600
    """After being due for this long, a build starts however many writes there are."""

    def is_due(self, size: int, indexed: int, written: int = 0) -> bool:
        """A point that is written again leaves the index, though the size stays the same."""
        return min(size, max(size - indexed, written)) >= max(self.points, _GROWTH * indexed)


class _AbandonedError(Exception):
    """The shard is closing, or its spaces are no longer those of the copy."""


class Indexer:
    """A thread that watches one shard. `turn` is shared, so that only one shard is built at a time."""

    def __init__(self, shard: Shard, schedule: Schedule, turn: threading.Lock) -> None:
        self._shard, self._schedule, self._turn = shard, schedule, turn
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="indexer", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _watch(self) -> None:
        with suppress(_AbandonedError):
            self._warm(self._shard.folder)
            while True:
                self._wait_until_due()
                if self._turn.acquire(blocking=False):
                    try:
                        built = self._try_to_build()
                    finally:
                        self._turn.release()
                    self._go_on(after=0 if built else _RETRY_SECONDS)

    def _wait_until_due(self) -> None:
        shard, schedule, waited = self._shard, self._schedule, 0.0
        while True:
            before = shard.points_written
            self._go_on(after=schedule.quiet_seconds)
            if schedule.is_due(shard.size(), shard.indexed_points, shard.points_written):
                waited += schedule.quiet_seconds
                quiet = shard.points_written - before <= schedule.trickle * schedule.quiet_seconds
                if quiet or waited >= schedule.patience_seconds:
                    return

    def _try_to_build(self) -> bool:
        try:
            with suppress(_AbandonedError):
                self._build()
        except Exception as error:
            _log.warning("The search index in %s was not built, so searches are slower: %s", self._shard.folder, error)
            return False
        return True

    def _build(self) -> None:
        shard = self._shard
        draft = shard.folder.with_name(f"{shard.folder.name}-{secrets.token_hex(4)}{DRAFT}")
        try:
            with shard.writing:
                shard.flush()
                self._copy(draft)
                shard.changed = set()
                space_changes, indexes, copied = shard.space_changes, dict(shard.wanted_indexes), shard.points_written
            self._optimize(draft, indexes)
            self._warm(draft)
            self._catch_up(draft, space_changes)
            with shard.writing:
                shard.points_written -= copied
        finally:
            shard.changed = None
            shutil.rmtree(draft, ignore_errors=True)

    def _warm(self, folder: Path) -> None:
        edge_files.read_ahead(folder, edge_files.SEARCHED, self._go_on)

    def _copy(self, draft: Path) -> None:
        folder = self._shard.folder
        needed = _COPIES_OF_ROOM * sum(path.stat().st_size for path in folder.rglob("*"))
        if shutil.disk_usage(folder).free < needed:
            raise OSError(f"it needs {needed >> 20:,} MB of free disk")

        def copy_file(source: str, target: str) -> None:
            self._go_on()
            shutil.copy(source, target)

        shutil.copytree(folder, draft, copy_function=copy_file)

    def _optimize(self, draft: Path, indexes: Mapping[str, str]) -> None:
        with edge_optimizer.start(draft, indexes) as child:
            while child.poll() is None:
                self._go_on(after=0.05)
        if child.returncode:
            raise OSError(f"the process that builds it ended with status {child.returncode}")

    def _catch_up(self, draft: Path, space_changes: int) -> None:
        """Bring the draft up to date, and swap it in. Writes wait for the last round only."""
        shard, behind = self._shard, math.inf
        with ExitStack() as opened:
            copy = cache(lambda: opened.enter_context(closing(self._load(draft))))
            # Each round leaves what was written during it, which is less unless writes come faster than it copies.
            while SCROLL_PAGE < len(shard.changed or ()) < behind * _PROGRESS:
                behind = self._copy_changes(copy, space_changes)
            with shard.writing:
                self._copy_changes(copy, space_changes)
                opened.close()
                self._go_on(after=0.05)  # Searches that waited for that step get their turn before the next.
                shard.become(draft)

    def _load(self, draft: Path) -> edge.EdgeShard:
        edge_files.read_ahead(draft, edge_files.LOADED, self._go_on)
        return edge.EdgeShard.load(str(draft))

    def _copy_changes(self, copy: Callable[[], edge.EdgeShard], space_changes: int) -> int:
        """Copy the changed items as they now are, in steps that each hold the GIL only briefly."""
        shard = self._shard
        with shard.writing:
            self._check_spaces(space_changes)
            items, shard.changed = sorted(shard.changed or ()), set()
        for some in batched(items, SCROLL_PAGE):
            these = where(conditions.parts(some))
            copy().update(Update.delete_points_by_filter(these))
            for page in shard.pages(these, True, vectors=True):
                self._go_on(after=0.005)
                self._check_spaces(space_changes)
                copy().update(Update.upsert_points([edge.Point(p.id, p.vector, p.payload) for p in page]))
            copy().flush()
        return len(items)

    def _check_spaces(self, space_changes: int) -> None:
        if self._shard.space_changes != space_changes:
            raise _AbandonedError

    def _go_on(self, after: float = 0) -> None:
        if self._stopping.wait(after):
            raise _AbandonedError
