"""Times the product and the peer in turns, so that a noisy machine slows both alike."""

import json
import time
from collections.abc import Callable
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

import psutil

from benchmarks.peer import Peer
from crosslens.client import Client
from tests.product import Home, Server

_CAMERA_FILES = 300
_QUERIES, _TURN = 300, 50


def ingestion(data: Path, scratch: Path) -> None:
    peer = Peer()
    folders = {"1,000 photos": data / "photos/images", "5-megapixel files": _camera_files(data, scratch / "camera")}
    for number, (label, folder) in enumerate(folders.items()):
        paths = sorted(folder.iterdir())
        peer.ingest(paths[:8])
        served, alone = Home(scratch / f"served-{number}"), Home(scratch / f"alone-{number}")
        with Server(served):
            warm = _seconds(served.run, "ingest", folder)
        theirs = _seconds(peer.ingest, paths)
        cold = _seconds(alone.run, "ingest", folder)
        print(f"ingest {label}: peer {len(paths) / theirs:.1f} a second, its model loaded")
        print(f"  crosslens ingest, with a server: {len(paths) / warm:.1f} a second, {theirs / warm:.2f}×")
        print(f"  crosslens ingest, start-up included: {len(paths) / cold:.1f} a second, {theirs / cold:.2f}×")


def search(data: Path, scratch: Path) -> None:
    peer, home = Peer(), Home(scratch / "home")
    lines = (data / "photos/queries.jsonl").read_text().splitlines()
    captions = list(dict.fromkeys(json.loads(line)["text"] for line in lines))
    pictures = sorted((data / "photos/images").iterdir())
    peer.ingest(pictures)
    with Server(home) as server, Client(server.grpc) as client:
        home.run("ingest", data / "photos/images")
        connection, photos = HTTPConnection(server.url.removeprefix("http://")), client.collection()

        def over_http(text: str) -> None:
            connection.request("POST", "/v1/collections/default/search", json.dumps({"text": text}).encode())
            assert len(json.load(connection.getresponse())["hits"]) == 20

        ways = {"peer": lambda text: peer.search(text, 20), "HTTP": over_http, "gRPC": photos.search}
        times: dict[str, list[float]] = {way: [] for way in ways}
        for _ in range(_QUERIES // _TURN):
            for way, ask in ways.items():
                time.sleep(0.3)  # The last one's threads spin for a while.
                times[way] += [_seconds(ask, captions.pop()) for _ in range(_TURN)]
        for way, seconds in times.items():
            print(f"text search, {way}: {median(seconds) * 1000:.1f} ms, {median(times['peer']) / median(seconds):.2f}×")
        by_picture = median(_seconds(lambda path: photos.search(image=path), path) for path in pictures[:50])
        print(f"picture search, gRPC: {by_picture * 1000:.1f} ms")
        print(f"crosslens search, with a server: {_command_seconds(home):.2f} s")
        process = psutil.Process(server.process.pid)
        resident = sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
        print(f"resident after ingesting and searching: {resident / 1e6:.0f} MB")
    print(f"crosslens search, with no server: {_command_seconds(home):.2f} s")


def _camera_files(data: Path, folder: Path) -> Path:
    """Copies that differ in a trailing number, so that no cache knows them."""
    originals = [path.read_bytes() for path in sorted((data / "camera").iterdir())]
    folder.mkdir()
    for number in range(_CAMERA_FILES):
        (folder / f"IMG_{number:04}.jpg").write_bytes(originals[number % len(originals)] + str(number).encode())
    return folder


def _command_seconds(home: Home) -> float:
    return median(_seconds(home.run, "search", f"{count} dogs on a beach") for count in range(5))


def _seconds(work: Callable[..., object], *arguments: object) -> float:
    begun = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - begun
