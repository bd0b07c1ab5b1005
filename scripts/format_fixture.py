"""Make the home and the backup that `tests/formats` opens. Run it for a new format, and keep the older files.

uv run python -m scripts.format_fixture
"""

import json
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from crosslens.client import Client, new_item
from crosslens_index.ledger.database import FORMAT_VERSION
from tests.formats.answers import FOLDER, answers, write_receipted
from tests.product import Home, Server, eventually
from tests.scenes import scene
from tests.shop import open_shop, product
from tests.videos import held, picture, tone, write_video


def add_sources(client: Client, folder: Path) -> None:
    """A folder with a patched picture, its near copy, a text and a broken file, and a crawled shop."""
    shop = client.collection("shop")
    folder.mkdir()
    (folder / "shapes.jpg").write_bytes(scene(10))
    (folder / "turned.jpg").write_bytes(scene(10, turned=True))
    (folder / "notes.md").write_text("# Care\n\nWash the teapot by hand.")
    (folder / "broken.jpg").write_text("no picture")
    client.wait(shop.ingest(folder))
    shop.patch(shop.search("shapes", signals=["words"]).hits[0].id, {"note": "A favourite"})
    with open_shop() as site:
        site.pages |= {"/": product("Lantern", image="/lantern.jpg"), "/lantern.jpg": scene(11)}
        client.wait(shop.ingest(site.url, crawl_rate=1000))


def add_uploads(client: Client, server: Server, scratch: Path) -> None:
    shop = client.collection("shop")
    for number in range(8):
        kind = ("cup", "boot")[number % 2]
        fields = {"title": f"{('Red', 'Blue')[number // 4]} {kind}", "price": number, "supplier": "Zorblax"}
        fields |= {"kind": kind} if number < 6 else {}
        shop.put(new_item(number, fields, scene(number), vectors={"own": [1, number]}))
    video = write_video(scratch / "clip.mp4", held(picture("coffee", (160, 90)), 1), sound=tone(1))
    shop.put(new_item("clip", {"title": "Pouring"}, recording=video))
    shop.put(new_item("deleted", {"title": "Gone"}))
    shop.delete("deleted")
    write_receipted(server).raise_for_status()


def teach(client: Client) -> None:
    shop = client.collection("shop")
    client.wait(shop.signals.add("tf-idf"))
    client.wait(shop.taggers.fill("kind"))
    client.wait(shop.taggers.by_words(["coffee", "triangles"]))
    shop.concepts.label("drinking", right=["0", "2"], wrong=["1", "3"])
    client.wait(shop.concepts.save("drinking"))
    shop.duplicates.list()
    shop.duplicates.dismiss(["0", "1"])


def leave_work(client: Client) -> None:
    """A cancelled job with more batches than can be under way at once, and the mark of a deleted collection."""
    client.create_collection("unfinished", signals=["words"])
    unfinished = client.collection("unfinished")
    unfinished.put_many(new_item(number, recording=b"no sound %d" % number) for number in range(40))
    client.cancel_job(unfinished.retry_failed().name)
    client.create_collection("deleted")
    client.delete_collection("deleted")


def pack(home: Path, archive: Path) -> None:
    """With GNU tar, since a shard's files are mostly holes, which `tarfile` reads but cannot write."""
    options = ["--sparse", "--owner=0", "--group=0", "--numeric-owner", "--exclude=./run"]
    subprocess.run(["tar", "-cJf", archive, *options, "-C", home, "."], check=True)


def main() -> None:
    target = FOLDER / str(FORMAT_VERSION)
    target.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix="format-", dir="/tmp") as temporary:
        scratch = Path(temporary)
        home = Home(scratch / "home")
        with Server(home, "--root", scratch, "--allow-network", "127.0.0.1") as server, Client(server.grpc) as client:
            secret = client.create_key("front", collections=["shop"], fields=["title"], filter="price:<4").secret
            add_sources(client, scratch / "folder")
            add_uploads(client, server, scratch)
            eventually(lambda: not client.get_collection("shop").pending_count)
            teach(client)
            leave_work(client)
            shutil.rmtree(scratch / "folder")
            recorded = {"secret": secret, "shop": answers(client.collection("shop"))}
            (target / "backup.zip").unlink(missing_ok=True)
            home.run("backup", target / "backup.zip", "-c", "shop")
        (target / "answers.json").write_text(json.dumps(recorded, sort_keys=True) + "\n")
        pack(home.folder, target / "home.tar.xz")


if __name__ == "__main__":
    main()
