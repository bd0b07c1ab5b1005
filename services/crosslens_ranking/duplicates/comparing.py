"""Compares a collection's likely pairs of pictures, and keeps what it finds."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from itertools import batched
from tempfile import TemporaryFile

import numpy as np
from google.protobuf.message import DecodeError

from crosslens.internal.v1.duplicates_pb2 import Comparisons
from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens.priority import be_nice
from crosslens.wiring.service import Context
from crosslens.wiring.storage.blobs import comparisons_key
from crosslens.wiring.storage.disposal import write_unless_deleted
from crosslens_ranking.duplicates.alignment import Picture
from crosslens_ranking.duplicates.colours import alike_in_colour, colours_of
from crosslens_ranking.duplicates.entries import Entry
from crosslens_ranking.duplicates.groups import Links
from crosslens_ranking.duplicates.neighbours import candidate_pairs, side_by_side
from crosslens_ranking.duplicates.verdicts import verdict
from crosslens_ranking.stored import read_thumbnail, read_vectors

_METHOD = 2
"""Raise it when a verdict would change, so that those that were kept are made again."""
_AT_ONCE = 2000
_MOST_THREADS = 8
_PICTURES_KEPT = 128


class Comparer:
    def __init__(self, context: Context, settings: CollectionSettings, vector: str, pause: Callable[[], None]) -> None:
        """`pause` is called between small steps, and may raise to end the work."""
        self._context, self._settings, self._vector, self._pause = context, settings, vector, pause
        self._key = comparisons_key(settings.id)

    def links(self, entries: Iterable[Entry]) -> Links:
        """Two pictures are aligned once, however the collection changes and even if a run is cut short."""
        kept = self._load()
        known = {(pair.first, pair.second): pair.kind for pair in kept.pairs}
        if kept.HasField("generation") and kept.generation == self._settings.generation:
            return known
        cosines = self._candidates({entry.digest: entry.id for entry in entries if entry.is_picture})
        links = {pair: kind for pair, kind in known.items() if pair in cosines}
        pairs = self._alike_in_colour(sorted(cosines.keys() - links.keys()))
        picture = lru_cache(_PICTURES_KEPT)(lambda digest: Picture.of(self._thumbnail(digest)))
        generation = None

        def judge(some: list[tuple[str, str]]) -> Links:
            kinds = {}
            for pair in some:
                self._pause()
                first, second = map(picture, pair)
                kinds[pair] = verdict(first, second, cosines[pair]) if first and second else ""
            return kinds

        try:
            for _, kinds in self._each(judge, side_by_side(pairs)):
                links |= kinds
            generation = self._settings.generation
        finally:
            self._save(links, generation)
        return links

    def _candidates(self, items: Mapping[str, str]) -> dict[tuple[str, str], float]:
        """`items` has one item for each digest. Their vectors wait on disk, since they outweigh all the rest."""
        digests = list[str]()
        with TemporaryFile(dir=self._context.settings.home) as file:
            for wanted in batched(sorted(items), _AT_ONCE):
                some = {items[digest]: digest for digest in wanted}
                self._pause()
                found = read_vectors(self._context.peers, self._settings, self._vector, list(some))
                digests += [some[item] for item in some if item in found]
                file.write(np.array([found[item] for item in some if item in found], np.float16).tobytes())
            if len(digests) < 2:
                return {}
            file.flush()
            pairs = candidate_pairs(np.memmap(file, np.float16, "r").reshape(len(digests), -1), self._pause)
        return {(digests[a], digests[b]): cosine for (a, b), cosine in pairs.items()}

    def _alike_in_colour(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
        digests = {digest for pair in pairs for digest in pair}
        colours = dict(self._each(lambda digest: colours_of(self._thumbnail(digest)), digests))
        return [(a, b) for a, b in pairs if alike_in_colour(colours[a], colours[b])]

    def _each[Task, Result](
        self, work: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[tuple[Task, Result]]:
        def run(task: Task) -> tuple[Task, Result]:
            self._pause()
            return task, work(task)

        with ThreadPoolExecutor(min(os.process_cpu_count() or 1, _MOST_THREADS), "duplicates", be_nice) as pool:
            for some in batched(tasks, _AT_ONCE):
                yield from pool.map(run, some)

    def _thumbnail(self, digest: str) -> bytes | None:
        return read_thumbnail(self._context.blobs, self._settings.id, digest)

    def _load(self) -> Comparisons:
        with suppress(DecodeError):
            if (kept := Comparisons.FromString(self._context.blobs.read(self._key) or b"")).method == _METHOD:
                return kept
        return Comparisons()

    def _save(self, links: Links, generation: int | None) -> None:
        pairs = (Comparisons.Pair(first=a, second=b, kind=kind) for (a, b), kind in links.items())
        kept = Comparisons(method=_METHOD, generation=generation, pairs=pairs)
        write_unless_deleted(self._context.blobs, self._settings.id, self._key, kept.SerializeToString(), durable=True)
