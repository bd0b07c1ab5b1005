"""Homes and backups that earlier code wrote. `scripts/format_fixture.py` makes them."""

import json
import sqlite3
import tarfile
from contextlib import closing
from inspect import getmembers, isfunction, signature

import pytest

from crosslens.client import Client, from_struct, new_item
from crosslens.v1.jobs_pb2 import Job
from crosslens.wiring.storage import blobs
from crosslens.wiring.storage.disposal import DISPOSABLE
from crosslens_index.ledger.database import FORMAT_VERSION
from crosslens_index.ledger.tables import metadata
from crosslens_intake.sources.site.memory import Memory
from tests.formats.answers import FOLDER, answers, write_receipted
from tests.product import Server
from tests.scenes import scene

every_format = pytest.mark.parametrize(
    "stored", [FOLDER / str(n + 1) for n in range(FORMAT_VERSION)], ids=lambda p: p.name
)


def unpack(stored, home):
    with tarfile.open(stored / "home.tar.xz") as archive:
        archive.extractall(home.folder, filter="data")


def assert_as_recorded(shop, recorded):
    found = answers(shop)
    assert found == recorded | {"scores": pytest.approx(recorded["scores"], abs=0.01)}
    arrival = shop.put(new_item("new", {"title": "Red cup"}, scene(0)))
    assert (arrival.fields["kind"], list(arrival.fields["concepts"])) == ("cup", ["drinking"])


def assert_nothing_to_repair(home):
    report = home.json("check")
    assert (report["repaired"], report["unrepaired"]) == ([], [])


@every_format
def test_home_opens_whole(home, stored):
    unpack(stored, home)
    recorded = json.loads((stored / "answers.json").read_text())
    with Server(home) as server, Client(server.grpc) as client, Client(server.grpc, key=recorded["secret"]) as front:
        assert_nothing_to_repair(home)
        hits = front.collection("shop").search("cup", signals=["words"]).hits
        assert {hit.id: from_struct(hit.fields) for hit in hits} == {id: {"title": "Red cup"} for id in "02"}
        assert write_receipted(server).json()["duplicate"]
        cancelled, *_, crawl, first = client.list_jobs()
        assert ["broken.jpg" in failure.source for failure in client.list_failures(first.name)] == [True]
        assert cancelled.state == Job.STATE_CANCELLED
        assert client.wait(client.resume_job(cancelled.name)).progress.finished == 40
        assert_as_recorded(client.collection("shop"), recorded["shop"])
    [crawls] = home.folder.glob("blobs/collections/*/crawls")
    kept = blobs.open_blobs(str(home.folder / "blobs"))
    memory = Memory(kept, crawls.parent.name, crawl.sources[0])
    assert (memory.rate(0, forget=False), len(list(memory.visits()))) == (1000, 1)


@every_format
def test_backup_restores_whole(home, stored):
    with Server(home) as server, Client(server.grpc) as client:
        home.run("restore", stored / "backup.zip")
        assert_nothing_to_repair(home)
        assert_as_recorded(client.collection("shop"), json.loads((stored / "answers.json").read_text())["shop"])


def test_newest_home_has_every_table_and_kind_of_blob(home):
    unpack(FOLDER / str(FORMAT_VERSION), home)
    with closing(sqlite3.connect(home.folder / "ledger.sqlite")) as db:
        assert [name for name in metadata.tables if not db.execute(f'SELECT 1 FROM "{name}"').fetchone()] == []
    patterns = ["features", DISPOSABLE, "collections/*/originals"]
    for name, key_of in getmembers(blobs, isfunction):
        if name.endswith(("_key", "_prefix")):
            for kind in blobs.CONTENT_KINDS:
                patterns.append(key_of(*(kind if each == "kind" else "*" for each in signature(key_of).parameters)))
    assert [pattern for pattern in patterns if not home.find_blobs(pattern)] == []
