import json
import random
import shutil
import signal
import subprocess
import time
from zipfile import ZipFile

import psutil
import pytest
from PIL import Image

from crosslens.as_json import to_dict
from crosslens.client import Client, new_item
from tests.product import COMMAND, DEMO, NOTHING, Home, Server, eventually, photo


@pytest.fixture
def tiles(tmp_path):
    """Eighty pictures that all differ."""
    folder, picture = tmp_path / "tiles", Image.open(DEMO / "astronaut.jpg")
    folder.mkdir()
    for number in range(80):
        picture.crop((number * 3, number, number * 3 + 120, number + 120)).save(folder / f"{number}.jpg")
    return folder


def assert_whole(home, count):
    assert home.json("check") == {"items": count, "repaired": [], "unrepaired": []}
    assert len({hit["id"] for hit in home.json("search", "a woman", "--limit", 1000)["hits"]}) == count


@pytest.mark.parametrize(("seed", "how"), [(1, signal.SIGKILL), (3, signal.SIGINT)])
def test_ingest_resumes_after_being_killed_at_seeded_moments(home, tiles, seed, how):
    chance = random.Random(seed)
    for share in sorted(chance.random() for _ in range(3)):
        process = home.start("ingest", tiles)
        eventually(lambda: len(home.inferences()) >= int(share * 80) or process.poll() is not None)  # noqa: B023
        time.sleep(chance.random() * (1 if share < 0.2 else 0.1))
        process.send_signal(how)
        process.communicate()
    report = home.json("ingest", tiles)
    assert (report["added"] + report["unchanged"], report["failed"]) == (80, 0)
    assert_whole(home, 80)


def test_two_commands_at_once_on_one_home(home, tiles, album):
    for number in range(40, 80):  # Two batches are enough.
        (tiles / f"{number}.jpg").unlink()
    processes = [home.start("ingest", folder, "--json") for folder in (tiles, album[0])]
    assert [json.loads(process.communicate()[0])["added"] for process in processes] == [40, 10]
    assert_whole(home, 50)


def test_full_disk_stops_the_command_and_work_resumes_once_there_is_room(tmp_path, tiles):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = f"mount -t tmpfs -o size=400m tmpfs {disk}"
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "sh", "-c", mount]).returncode:
        pytest.skip("a small disk needs a mount namespace")
    script = f"""{mount}
        {COMMAND} ingest {tiles} & ingest=$!
        until [ -d {disk}/home/vectors ]; do sleep 0.02; done
        cat /dev/zero > {disk}/filler 2> /dev/null
        wait $ingest; echo $?
        rm {disk}/filler
        {COMMAND} ingest {tiles} > /dev/null && {COMMAND} check --json"""
    done = subprocess.run(
        ["unshare", "-rm", "sh", "-c", script], env=Home(disk / "home").environment, capture_output=True
    )
    status, checked = done.stdout.decode().splitlines()
    assert (status != "0", json.loads(checked)) == (True, {"items": 80, "repaired": [], "unrepaired": []})


def test_file_that_crashes_its_decoder_is_set_aside_and_the_job_goes_on(tmp_path, album):
    folder, _ = album
    (folder / "poison.jpg").write_bytes(photo("cat") + b"poison")
    # No known file crashes Pillow, so this makes one do it, for real, in the decoder process.
    (tmp_path / "sitecustomize.py").write_text(
        "import os, PIL.Image as image\n"
        "real = image.open\n"
        "image.open = lambda f, *a, **k: os.abort() if f.getvalue().endswith(b'poison') else real(f, *a, **k)\n"
    )
    report = Home(tmp_path / "home", PYTHONPATH=str(tmp_path)).json("ingest", folder, exits=1)
    assert (report["added"], "crashed its decoder" in report["failures"][0]["reason"]) == (10, True)
    home = Home(tmp_path / "home")
    assert "set aside" in home.json("ingest", folder, exits=1)["failures"][0]["reason"]
    (folder / "poison.jpg").write_bytes(photo("cat"))
    assert home.json("ingest", folder) == NOTHING | {"added": 1, "unchanged": 10}


def test_decoders_go_when_their_command_is_killed(home, tiles):
    process = home.start("ingest", tiles)
    eventually(home.inferences)
    children = psutil.Process(process.pid).children()
    process.kill()
    process.communicate()
    assert children
    eventually(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in children))


@pytest.mark.parametrize("lost", ["vectors", "blobs/collections/*/thumbnails/*/*", "vectors/*/segments/*/segment.json"])
def test_check_repairs_what_is_lost_with_no_inference(home, album, lost):
    home.run("ingest", album[0])
    before, hits = home.inferences(), home.json("search", "a cat")["hits"]
    for path in home.folder.glob(lost):
        shutil.rmtree(path) if path.is_dir() else path.write_text("damaged")
    assert home.json("check")["repaired"]
    assert_whole(home, 10)
    assert (home.inferences(), home.json("search", "a cat")["hits"]) == (before, hits)


def test_check_keeps_blobs_whose_ledger_has_gone(home, album):
    home.run("ingest", album[0])
    (home.folder / "ledger.sqlite").unlink()
    assert "belongs to no collection" in home.json("check", exits=1)["unrepaired"][0]
    assert len(list(home.folder.glob("blobs/collections/*/thumbnails/*/*"))) == len(home.inferences()) == 10


def test_check_removes_what_a_crash_left_of_a_deleted_collection(home):
    home.run("collections", "create", "shop", "--signals", "words")
    home.run("collections", "delete", "shop", "--yes")
    [mark] = home.folder.glob("blobs/disposable/*")
    (left := home.folder / "blobs/collections" / mark.name).mkdir(parents=True)
    (left / "comparisons").write_text("1")
    assert "remains of a deleted" in home.json("check")["repaired"][0]
    assert not left.exists()


def test_command_whose_collection_is_deleted_says_so_and_leaves_nothing(home, tiles):
    process = home.start("ingest", tiles)
    eventually(home.inferences)
    home.run("collections", "delete", "default", "--yes")
    assert "deleted" in process.communicate()[1] or process.returncode == 0
    assert not home.find_blobs("collections/*/*/*/*")


def test_check_removes_the_cached_features_that_no_item_of_any_collection_needs(home):
    with Server(home) as server, Client(server.grpc) as client:
        shop, other = client.collection("shop"), client.collection("other")
        shop.put_many([new_item("cat", pictures=photo("cat")), new_item("note", {"title": "A note", "tag": "old"})])
        other.put(new_item("cat", pictures=photo("cat")))
        needed = home.inferences()
        shop.put_many([new_item("coins", pictures=photo("coins")), new_item("secret", {"title": "A secret"})])
        shop.delete_many(["cat", "coins", "secret"])
        eventually(lambda: not client.get_collection("shop").pending_count)
        assert len(home.inferences()) == len(needed) + 2 == 4
        home.run("check")
        assert home.inferences() == needed


def test_backup_made_while_serving_restores_whole_in_another_home(
    server, ingest, collection, name, home, album, tmp_path
):
    folder, _ = album
    (folder / "notes.md").write_text("# Pets\n\nOur cat sleeps all day.")
    ingest(folder, "--exclude", "*.png")
    collection.put(new_item("upload", {"title": "A cat", "price": 3}, [photo("coins"), photo("cat")]))
    collection.patch(collection.search("a rocket").hits[0].id, {"label": "cat's rocket"})
    server.home.run("backup", tmp_path / "saved.zip", "-c", name)
    shutil.rmtree(folder)
    home.run("restore", tmp_path / "saved.zip")
    assert home.json("search", "a cat", "-c", name) == to_dict(collection.search("a cat"))
    assert home.json("check") == {"items": 12, "repaired": [], "unrepaired": []}
    assert home.json("collections", "show", name)["sources"][0]["exclude"] == ["*.png"]
    assert "already" in home.run("restore", tmp_path / "saved.zip", exits=2).stderr


def test_damaged_or_newer_backup_is_refused_and_leaves_nothing(server, client, collection, name, tmp_path):
    collection.put(new_item("1", pictures=photo("cat")))
    server.home.run("backup", saved := tmp_path / "saved.zip", "-c", name)
    data = bytearray(saved.read_bytes())
    data[len(data) // 2] ^= 1
    saved.write_bytes(data)
    assert "not a whole" in server.home.run("restore", saved, "-c", f"{name}-2", exits=2).stderr
    with ZipFile(saved, "w") as archive:
        archive.writestr("manifest.json", '{"format": 99}')
    assert "newer Crosslens" in server.home.run("restore", saved, "-c", f"{name}-2", exits=2).stderr
    assert f"collections/{name}-2" not in [each.name for each in client.list_collections()]


def test_backup_replaces_no_other_kind_of_file(server, album):
    assert "not a backup" in server.home.run("backup", album[1]["cat"], exits=2).stderr
