"""Times the product and the peer in turns, so that a noisy machine slows both alike."""

import json
import time
from collections.abc import Callable
from functools import partial
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import psutil

from benchmarks.peer import Peer
from benchmarks.peer_models import BATCH
from crosslens.client import Client
from tests.product import Home, Server

_CAMERA_FILES, _INGEST_TURNS = 480, 4
_QUERIES, _TURN = 300, 50


def peers() -> dict[str, Peer]:
    return {"the peer": Peer(), "stock OpenVINO": Peer(stock_openvino=True), "CLIP B/32": Peer(small=True)}


def ingestion(data: Path, scratch: Path) -> None:
    others = peers()
    camera = sorted((data / "camera").iterdir())
    kinds = {
        "1,000 photos": sorted((data / "photos/images").iterdir()),
        "5-megapixel files": list(islice(cycle(camera), _CAMERA_FILES)),
    }
    for number, (label, originals) in enumerate(kinds.items()):
        turns = copies(originals, scratch / f"files-{number}")
        theirs, ours = dict.fromkeys(others, 0.0), 0.0
        with Server(Home(scratch / f"served-{number}"), "--root", scratch) as server, Client(server.grpc) as client:
            for folder in turns:
                for name, peer in others.items():
                    theirs[name] += seconds(peer.ingest, sorted(folder.iterdir()))
                ours += seconds(lambda source: client.wait(client.collection().ingest(source)), folder)
        cold = seconds(Home(scratch / f"alone-{number}").run, "ingest", *turns)
        print(f"ingest {label}: a running server, {len(originals) / ours:.1f} a second")
        for name, taken in theirs.items():
            ratios = f"a running server {taken / ours:.2f}×, crosslens ingest with its start {taken / cold:.2f}×"
            print(f"  {name}, {len(originals) / taken:.1f} a second: {ratios}", flush=True)


def search(data: Path, scratch: Path) -> None:
    others, home = peers(), Home(scratch / "home")
    lines = (data / "photos/queries.jsonl").read_text().splitlines()
    captions = list(dict.fromkeys(json.loads(line)["text"] for line in lines))
    pictures = sorted((data / "photos/images").iterdir())
    for peer in others.values():
        peer.ingest(pictures[:BATCH])
        peer.repeat_to(len(pictures))
    with Server(home) as server, Client(server.grpc) as client:
        home.run("ingest", data / "photos/images")
        connection, photos = HTTPConnection(server.url.removeprefix("http://")), client.collection()

        def over_http(text: str) -> None:
            connection.request("POST", "/v1/collections/default/search", json.dumps({"text": text}).encode())
            assert len(json.load(connection.getresponse())["hits"]) == 20

        ways = {name: partial(peer.search, limit=20) for name, peer in others.items()}
        ways |= {"HTTP": over_http, "gRPC": photos.search}
        times: dict[str, list[float]] = {way: [] for way in ways}
        for _ in range(_QUERIES // _TURN):
            for way, ask in ways.items():
                time.sleep(0.3)  # The last one's threads spin for a while.
                connection.close()  # The server may have closed it during the others' turns.
                times[way] += [seconds(ask, captions.pop()) for _ in range(_TURN)]
        for way, taken in times.items():
            ratios = ", ".join(f"{median(times[name]) / median(taken):.2f}× {name}" for name in others)
            print(f"text search, {way}: {median(taken) * 1000:.1f} ms; {ratios}")
        by_picture = median(seconds(lambda path: photos.search(image=path), path) for path in pictures[:50])
        print(f"picture search, gRPC: {by_picture * 1000:.1f} ms")
        print(f"crosslens search, with a server: {_command_seconds(home):.2f} s")
        process = psutil.Process(server.process.pid)
        resident = sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
        print(f"resident after ingesting and searching: {resident / 1e6:.0f} MB")
    print(f"crosslens search, with no server: {_command_seconds(home):.2f} s")


def copies(originals: list[Path], root: Path) -> list[Path]:
    """A folder for each turn. The copies differ in a trailing number, so that no cache knows them."""
    folders = [root / str(turn) for turn in range(_INGEST_TURNS)]
    for number, (original, folder) in enumerate(zip(originals, cycle(folders))):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"IMG_{number:04}.jpg").write_bytes(original.read_bytes() + str(number).encode())
    return folders


def _command_seconds(home: Home) -> float:
    return median(seconds(home.run, "search", f"{count} dogs on a beach") for count in range(5))


def seconds(work: Callable[..., object], *arguments: object) -> float:
    begun = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - begun
