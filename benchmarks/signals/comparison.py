"""Measures each signal through the public API, and writes docs/signal-figures.md with its plot."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean, median

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.quality import ids, ingested, score
from benchmarks.signals.page import Row, Start, write_page
from crosslens.client import Client, CollectionClient
from crosslens.inference.models import DEFAULT_MODEL
from crosslens.inference.preprocessing import to_pixels
from crosslens.signals.presets import PRESETS
from crosslens.signals.recipes import signal_of
from crosslens.tensors import Sparse, unpack_feature
from crosslens.training import archives
from crosslens.v1.signals_pb2 import Signal
from crosslens.wiring.storage.feature_cache import digest_of
from crosslens_cli.evaluation.judged.folder import read_folder
from crosslens_cli.evaluation.judged.queries import Query
from crosslens_cli.evaluation.searching import for_each, search
from crosslens_encoding.encoders.chain import Chain
from crosslens_image.decoding import decode
from crosslens_image.features import describers
from tests.product import Home, Server

SETS = {"scenes": "map", "categories": "precision@20"}
TEXT_SIGNALS = ("tf-idf", "topics", "common-space")
RECIPES = {
    "vlad-pq": "vlad pq:64",
    "fisher-pq": "fisher pq:64",
    "semantic-itq": "semantic itq:64",
    "semantic-signs": "semantic sign-bits:64",
    "orb-vlad": "orb pca:64 kmeans:64 vlad",
    "surf-vlad": "surf kmeans:64 vlad",
    "colour-words": "colours kmeans:256 bow hellinger",
    "denoised-lbp": "denoise lbp",
    "llc": "rootsift kmeans:1024 llc sum-pooling",
    "sparse-codes": "rootsift ksvd:512 sparse-coding max-pooling",
}
STARTS = ("computed", "random")
TOGETHER = (("fisher", "verification"), ("vlad", "verification"))


def compare(data: Path, scratch: Path) -> None:
    home = Home(scratch / "home")
    with Server(home, "--root", data) as server, Client(server.grpc) as client, threadpool_limits(1):
        bench = Bench(server, client, data)
        wanted = {
            name: name for name in PRESETS if name not in ("words", "ocr", "regions", "sound", *TEXT_SIGNALS)
        } | RECIPES
        bench.add("scenes", "vlad", "vlad")  # Its SIFT is then cached, and in no other signal's time to train.
        bench.scenes.signals.remove("vlad")
        rows = [bench.row(name, stages) for name, stages in wanted.items()]
        together = {names: bench.together(names) for names in TOGETHER}
        write_page(rows, together, list(bench.starts()), bench.texts())


class Bench:
    def __init__(self, server: Server, client: Client, data: Path) -> None:
        self._server, self._client, self._data = server, client, data
        self._sets = {name: (ingested(client, data / name / "items.csv"), read_folder(data / name)) for name in SETS}
        self.scenes = self._sets["scenes"][0]

    def row(self, name: str, stages: str) -> Row:
        alone, fused, training = {}, {}, {}
        for each in SETS:
            training[each] = self.add(each, name, stages)
            fused[each] = self._quality(each, {"semantic", name})
            alone[each] = None if signal_of(self._stages(each, name)).second_pass else self._quality(each, [name])
        row = Row(
            name if name == stages else stages,
            alone,
            fused,
            *self._cost(name),
            training["scenes"],
            self._search_ms(name),
        )
        print(row, flush=True)
        self._remove({name} - {"semantic"})
        return row

    def together(self, names: Sequence[str]) -> dict[str, float]:
        for each in SETS:
            for name in names:
                self.add(each, name, name)
        found = {each: self._quality(each, ["semantic", *names]) for each in SETS}
        self._remove(names)
        return found

    def starts(self) -> Iterator[Start]:
        for size in (64, 256):
            for start in STARTS:
                seconds = self.add(
                    "scenes",
                    "started",
                    f"rootsift kmeans:{size}:start={start} {'vlad' if size == 64 else 'bow tf-idf'}",
                )
                iterations = int(self._chain("started").encoders[0].learned["iterations"])
                yield Start(size, start, iterations, seconds, self._quality("scenes", ["started"]))
                self.scenes.signals.remove("started")

    def texts(self) -> dict[str, tuple[float, float]]:
        """nDCG@10 on products, alone and with the default signals."""
        products, queries = (
            ingested(self._client, self._data / "products/items.csv"),
            read_folder(self._data / "products"),
        )
        found = {}
        for name in ("words", *TEXT_SIGNALS):
            self._client.wait(products.signals.add(name))
            alone, fused = (
                _measure(products, queries, "ndcg@10", used) for used in ([name], {"semantic", "words", name})
            )
            found[name] = alone, fused
        return found

    def add(self, data_set: str, name: str, stages: str) -> float:
        """Returns the seconds that its training took."""
        job, seen = self._sets[data_set][0].signals.add(name, stages), []
        while not job.done:
            time.sleep(0.05)
            job = self._client.get_job(job.name)
            seen += [time.perf_counter()] * bool(job.progress.training)
        assert not (job.counts.failed or job.notices), job
        return seen[-1] - seen[0] if seen else 0

    def _remove(self, names: Sequence[str] | set[str]) -> None:
        for collection, _ in self._sets.values():
            for name in names:
                collection.signals.remove(name)

    def _quality(self, data_set: str, signals: Sequence[str] | set[str]) -> float:
        return _measure(*self._sets[data_set], SETS[data_set], signals)

    def _search_ms(self, name: str) -> float:
        times = []
        for query in self._sets["scenes"][1][:20]:
            begun = time.perf_counter()
            search(self.scenes, query, signals=[name])
            times.append(time.perf_counter() - begun)
        return 1000 * median(times)

    def _described(self, data_set: str, name: str) -> Signal:
        return next(each for each in self._sets[data_set][0].signals.list() if each.name.endswith(f"/{name}"))

    def _stages(self, data_set: str, name: str) -> tuple[str, ...]:
        return tuple(self._described(data_set, name).stages)

    def _chain(self, name: str) -> Chain:
        """Its encoders, as the server has trained them on scenes."""
        described = self._described("scenes", name)
        signal = signal_of(tuple(described.stages))
        chain = Chain(signal.vectors[0].encoders if signal.vectors else ())
        if signal.trained:
            saved = self._scenes_folder().joinpath("encoders", str(described.version)).read_bytes()
            archives.load(chain.encoders, saved, name, "")
        return chain

    def _scenes_folder(self) -> Path:
        digest = digest_of(next((self._data / "scenes/images").iterdir()).read_bytes())
        return next(self._server.home.folder.glob(f"blobs/collections/*/thumbnails/*/{digest}")).parents[2]

    def _cost(self, name: str) -> tuple[float, int | None, int | None]:
        """Milliseconds for a decoded picture, and the bytes that are searched and that are on disk."""
        stages = self._stages("scenes", name)
        signal, chain, times, sizes = signal_of(stages), self._chain(name), [], []
        [describer] = describers(signal.extractions[:1], DEFAULT_MODEL).values()
        size = describer.extractor.preprocessing
        for path in sorted((self._data / "scenes/images").iterdir())[::40]:
            picture, begun = decode(path.read_bytes(), size.least_edge), time.process_time()
            vector = chain.encode(unpack_feature(describer({size: to_pixels(picture, size)})))
            times.append(time.process_time() - begun)
            if signal.vectors:
                sizes.append(8 * len(vector.indices) if isinstance(vector, Sparse) else 2 * np.size(vector))
        on_disk = round(mean(sizes)) if sizes else None
        budget = signal.vectors[0].encoders[-1].arguments.get("bytes") if sizes and signal.vectors[0].encoders else None
        return 1000 * median(times), budget or on_disk, on_disk


def _measure(
    collection: CollectionClient, queries: Sequence[Query], measure: str, signals: Sequence[str] | set[str]
) -> float:
    limit = 100 if measure == "map" else 20
    return score(
        measure, queries, ids(for_each(queries, lambda q: search(collection, q, signals=list(signals), limit=limit)))
    )
