"""What it costs to keep in step with a large folder, and to search while ingesting."""

import io
import json
import os
import time
from pathlib import Path
from statistics import quantiles

from PIL import Image

from benchmarks.speed import copies, seconds
from crosslens.client import Client, CollectionClient
from tests.product import Home, Server

_FILES = 10_000


def unchanged(data: Path, scratch: Path) -> None:
    """The files are copies of one picture, so that the first ingest is quick. Only their number matters here."""
    Image.new("RGB", (64, 64)).save(picture := io.BytesIO(), "JPEG")
    folder, home = scratch / "photos", Home(scratch / "home")
    for number in range(_FILES):
        (folder / f"album {number % 100}").mkdir(parents=True, exist_ok=True)
        (folder / f"album {number % 100}/IMG_{number}.jpg").write_bytes(picture.getvalue())
    with Server(home):
        print(f"ingest {_FILES:,} copies of one file: {seconds(home.run, 'ingest', folder):.1f} s")
        print(f"  again, unchanged, with a server: {seconds(home.run, 'ingest', folder):.2f} s")
        print(f"  again, with --prune: {seconds(home.run, 'ingest', folder, '--prune'):.2f} s")
        os.renames(folder, scratch / "moved")
        print(f"  relocated: {seconds(home.run, 'ingest', scratch / 'moved', '--moved-from', folder):.1f} s")


def busy(data: Path, scratch: Path) -> None:
    lines = (data / "photos/queries.jsonl").read_text().splitlines()
    captions = list(dict.fromkeys(json.loads(line)["text"] for line in lines))
    first, *rest = copies(sorted((data / "photos/images").iterdir()), scratch / "photos")
    for name, count in (("titles", 1200), ("rows", 20_000)):
        rows = (f"{n},{name} {captions[n % 4000].replace(',', '')!r},{n},red" for n in range(count))
        (scratch / f"{name}.csv").write_text("id,title,price,colour\n" + "\n".join(rows).replace('"', ""))
    with Server(Home(scratch / "home"), "--root", scratch) as server, Client(server.grpc) as client:
        photos = client.collection()
        client.wait(photos.ingest(first))
        client.create_collection("rows", signals=["words"])
        idle = _p95(photos, captions, lambda done: done < 150)
        print(f"search p95, idle: {idle * 1000:.0f} ms")
        for kind, sources in {
            "photos": rest,
            "titles": [scratch / "titles.csv"],
            "rows": [scratch / "rows.csv"],
        }.items():
            job = client.collection(kind).ingest(*sources)
            p95 = _p95(photos, captions, lambda _, name=job.name: not client.get_job(name).done)
            rate = client.get_job(job.name).progress.items_per_second
            print(f"  while ingesting {kind} at {rate:.0f} a second: {p95 * 1000:.0f} ms, {p95 / idle:.1f}× idle")


def _p95(collection: CollectionClient, captions: list[str], going_on) -> float:
    """Of ten searches a second."""
    times: list[float] = []
    while going_on(len(times)):
        times.append(seconds(collection.search, captions.pop()))
        time.sleep(max(0.1 - times[-1], 0))
    return quantiles(times, n=20)[-1]
