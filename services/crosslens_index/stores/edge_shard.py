"""One collection's Qdrant Edge shard, and its folder."""

import ctypes
import json
import os
import shutil
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import qdrant_edge as edge

from crosslens_index.stores import edge_files, edge_objects
from crosslens_index.stores.contract import FIXED_INDEXES, SCROLL_PAGE, Space, indexes_to_add
from crosslens_index.stores.edge_files import write_ahead
from crosslens_index.stores.payloads import IndexType

DRAFT, OLD = ".draft", ".old"
INDEXED_POINTS = "indexed_points"
_QUANTISATIONS = "quantisations.json"
"""Edge takes no quantisation with a new vector, so it waits in this file for the next build."""
_NORMS = {"Manhattan": 1, "Euclid": 2}

# A new index reads every payload with the GIL held. Above this size that is left to the next build.
_QUICKLY_INDEXED = 20_000
_PAGE_OF_IDS = 8192
"""Edge may go over all that pass a filter for each page, so pages are long where their points are light."""


class Shard:
    """`lock` guards each call of `edge`, so none meets a closed shard. `writing` comes first, and may be held long."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.lock, self.writing = threading.RLock(), threading.RLock()
        self.closed = False
        self.wanted_indexes: dict[str, IndexType] = {}
        self.changed: set[str] | None = None
        """While an index is built, the items written since the copy was taken."""
        self.space_changes = self._unflushed = 0
        self.points_written = 0
        """Since the copy of the last build was taken, or since it was opened."""
        edge_files.read_ahead(folder, edge_files.LOADED)
        self._open()

    def _open(self) -> None:
        self.edge = edge.EdgeShard.load(str(self.folder))
        self.spaces = {space.name for space in spaces_in(self.folder)}
        self._indexes = set(self.edge.info().payload_schema)
        note = self.folder / INDEXED_POINTS
        self.indexed_points = int(note.read_text()) if note.exists() else 0

    def size(self) -> int:
        with self.lock:
            return self.edge.info().points_count

    def add_space(self, space: Space) -> None:
        with self.writing, self.lock:
            if space.name not in self.spaces:
                _note_quantisations(self.folder, [*spaces_in(self.folder), space])
                self._change_spaces(edge_objects.new_space(space))
                self.spaces.add(space.name)

    def drop_space(self, name: str) -> None:
        with self.writing, self.lock:
            if name in self.spaces and not self.closed:
                self._change_spaces(edge.UpdateOperation.delete_vector_name(name))
                self.spaces.remove(name)

    def _change_spaces(self, update: edge.UpdateOperation) -> None:
        self.space_changes += 1
        self.edge.update(update)
        self.edge.flush()

    def add_indexes(self, wanted: Mapping[str, IndexType]) -> None:
        with self.writing:
            missing = indexes_to_add(self._indexes | self.wanted_indexes.keys(), wanted)
            if missing and self.size() > _QUICKLY_INDEXED:
                self.wanted_indexes |= missing
            elif missing:
                for key, type in missing.items():
                    with self.lock:
                        self.edge.update(edge_objects.new_index(key, type))
                self.flush()
                self._indexes |= missing.keys()

    def write(self, updates: Sequence[edge.UpdateOperation], items: Sequence[str], points: int) -> None:
        with self.writing:
            if self.changed is not None:
                self.changed.update(items)
            for update in updates:
                with self.lock:
                    self.edge.update(update)
            self.points_written += points
            self._unflushed += points

    def flush(self) -> None:
        if self._unflushed >= SCROLL_PAGE:
            write_ahead(self.folder)
        self._unflushed = 0
        with self.lock:
            self.edge.flush()

    def pages(self, only: edge.Filter | None, payload: bool | list[str], *, vectors: bool) -> Iterator[list[Any]]:
        offset, size = None, SCROLL_PAGE if vectors else _PAGE_OF_IDS
        while True:
            with self.lock:
                if self.closed:
                    return
                found, offset = self.edge.scroll(edge.ScrollRequest(offset, size, only, payload, vectors))
            yield found
            if offset is None:
                return

    def become(self, draft: Path) -> None:
        """Swap the folder for a closed shard's. After a crash between the renames, `recover` puts the old one back."""
        old = self.folder.with_suffix(OLD)
        edge_files.read_ahead(draft, edge_files.LOADED)
        with self.lock:
            self.edge.close()
            try:
                self.folder.rename(old)
                draft.rename(self.folder)
            finally:
                if not self.folder.exists():
                    old.rename(self.folder)
                self._open()
        self.wanted_indexes = indexes_to_add(self._indexes, self.wanted_indexes)
        shutil.rmtree(old)
        _return_freed_memory()

    def close(self) -> None:
        with self.writing, self.lock:
            self.closed = True
            self.edge.close()


def create(folder: Path) -> None:
    """A shard is made beside its place and moved there, so that a crash leaves a whole one or none."""
    draft = folder.with_suffix(DRAFT)
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    # Edge keeps a shard without vectors, but will not create one. Its write-ahead log stays on, though the ledger
    # could replay: without it, Edge ignores some later writes after a flush that was cut short.
    shard = edge.EdgeShard.create(str(draft), edge_objects.config([Space("first", None)]))
    shard.update(edge.UpdateOperation.delete_vector_name("first"))
    for key, type in FIXED_INDEXES.items():
        shard.update(edge_objects.new_index(key, type))
    shard.flush()
    shard.close()
    draft.rename(folder)


def spaces_in(folder: Path) -> list[Space]:
    """Edge has no call that lists a shard's vectors."""
    config = json.loads((folder / "edge_config.json").read_bytes())
    named = config.get("vectors", {}) | config.get("sparse_vectors", {})
    note = folder / _QUANTISATIONS
    quantisations = json.loads(note.read_bytes()) if note.exists() else {}
    return [
        Space(
            name,
            params.get("size"),
            idf=params.get("modifier") == "idf",
            norm=_NORMS.get(params.get("distance")),
            quantisation=quantisations.get(name, ""),
        )
        for name, params in named.items()
    ]


def _note_quantisations(folder: Path, spaces: Sequence[Space]) -> None:
    draft = folder / f"{_QUANTISATIONS}.new"
    with draft.open("w") as file:
        json.dump({space.name: space.quantisation for space in spaces}, file)
        file.flush()
        os.fsync(file)
    draft.replace(folder / _QUANTISATIONS)


def _return_freed_memory() -> None:
    """glibc would keep the many small blocks that held the payload indexes of unindexed points."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def recover(parent: Path) -> None:
    """Clear away what a crash left beside the shards."""
    for old in parent.glob(f"*{OLD}"):
        if not old.with_suffix("").exists():
            old.rename(old.with_suffix(""))
    for leftover in [*parent.glob(f"*{OLD}"), *parent.glob(f"*{DRAFT}")]:
        shutil.rmtree(leftover, ignore_errors=True)
