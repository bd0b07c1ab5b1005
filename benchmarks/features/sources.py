"""Taking in each kind of source but photos, which `ingest` times. The large input is ten times the small."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import av
import extruct
import httpx
from rapidocr import RapidOCR

from benchmarks.features.bare import embed_texts
from benchmarks.features.shop import Shop
from benchmarks.features.table import Feature
from crosslens.client import CollectionClient
from crosslens_text.audio import transcription, whisper
from crosslens_text.audio.samples import blocks
from tests.shop import open_shop, product, sitemap

_PAGES, _TEXTS = 20, 4


@contextmanager
def sources(shop: Shop, times: int) -> Iterator[list[Feature]]:
    """Each run gets new bytes, so that no cache knows them. They go into a collection of their own."""

    def feature(name: str, make: Callable[[], object], alone: Callable[[object], object], **how: object) -> Feature:
        flags = [word for key, value in how.items() for word in (f"--{key.removeprefix('crawl_')}", _flag(value))]
        return Feature(
            name, lambda: alone(make()), lambda c: c.ingest(make(), **how), lambda: ["ingest", make(), *flags], _empty
        )

    def folder() -> Path:
        (made := shop.scratch / f"files-{next(shop.fresh)}").mkdir()
        return made

    def copies(original: str) -> Path:
        made = folder()
        for number in range(times):
            with Path(shutil.copyfile(shop.data / original, made / f"{number}-{Path(original).name}")).open(
                "ab"
            ) as file:
                file.write(b"\0" * (next(shop.fresh) % 4096))
        return made

    def texts() -> Path:
        made = folder()
        for number in range(_TEXTS * times):
            (made / f"{number}.txt").write_text(". ".join(shop.row("")[1] for _ in range(20)))
        return made

    def site() -> str:
        site_of.pages = {f"/{next(shop.fresh)}": product(shop.row("")[1]) for _ in range(_PAGES * times)}
        site_of.pages["/sitemap.xml"] = sitemap([site_of.url + path for path in site_of.pages])
        site_of.pages["/"] = "<h1>Shop</h1>"
        return site_of.url

    def crawl(url: str) -> None:
        with httpx.Client(trust_env=False) as http:
            found = [
                extruct.extract(http.get(url + path).text)["json-ld"] for path in site_of.pages if path[1:].isdigit()
            ]
        embed_texts(*(each[0]["name"] for each in found))

    model, read = whisper.load(transcription.prepare()), RapidOCR(params={"Global.log_level": "critical"})
    with open_shop() as site_of:
        yield [
            feature("text files", texts, _read_texts),
            feature("a shop's site", site, crawl, crawl_rate=1000),
            feature("videos", lambda: copies("video/bottle-detection.mp4"), _watch),
            feature("speech", lambda: copies("speech/LJ001-0002.flac"), partial(_transcribe, model)),
            feature(
                "words in pictures",
                lambda: copies("scene-text/img_1.jpg"),
                lambda made: [*map(read, made.iterdir())],
                signals=["ocr"],
            ),
        ]


def _flag(value: object) -> str:
    return ",".join(value) if isinstance(value, list) else str(value)


def _empty(collection: CollectionClient) -> None:
    collection.delete_many([item.id for item in collection.items()])


def _read_texts(folder: Path) -> None:
    for words in (path.read_text().split() for path in folder.iterdir()):
        embed_texts(*(" ".join(words[start : start + 40]) for start in range(0, len(words), 40)))


def _watch(folder: Path) -> None:
    """It only decodes, since the copies share their frames, which the model therefore sees once."""
    for path in folder.iterdir():
        with av.open(path) as video:
            sum(1 for _ in video.decode(video=0))


def _transcribe(model: Any, folder: Path) -> None:
    for path in folder.iterdir():
        for block in blocks(path, 120, 10):
            list(model.transcribe(block.samples, beam_size=1, language="en")[0])
