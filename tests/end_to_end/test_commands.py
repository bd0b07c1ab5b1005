import json
import select
import socket

import pytest

from crosslens.client import new_item
from tests import clusters
from tests.product import Server, eventually


def test_commands_work_with_no_server_and_no_network(home, album, server):
    folder, paths = album
    with socket.create_server(("127.0.0.1", 0)) as hub:
        hub.setblocking(False)
        home.environment["HF_ENDPOINT"] = f"http://127.0.0.1:{hub.getsockname()[1]}"
        assert home.run("ingest", folder).stdout == "10 added\n"
        assert paths["cat"] in home.run("search", "a", "cat").stdout.splitlines()[1]
        assert select.select([hub], [], [], 0)[0] == []


def test_collections_items_and_jobs_are_listed_shown_and_deleted(server, name, album):
    run, as_json = server.home.run, server.home.json
    run("ingest", album[0], "-c", name)
    assert name in run("collections", "list").stdout
    assert str(album[0]) in run("collections", "show", name).stdout
    [job] = as_json("jobs", "list", "-c", name)["jobs"]
    assert "10 added" in run("jobs", "show", job["name"]).stdout
    run("jobs", "delete", job["name"].removeprefix("jobs/"))
    assert as_json("jobs", "list", "-c", name)["jobs"] == []
    item = as_json("items", "list", "-c", name)["items"][0]
    assert item["fields"]["path"] in run("items", "show", item["id"], "-c", name).stdout
    run("items", "delete", item["id"], "-c", name)
    run("collections", "delete", name, exits=1)
    assert as_json("collections", "show", name)["item_count"] == 9
    run("collections", "delete", name, "--yes")
    assert f'no collection "{name}"' in run("search", "a cat", "-c", name, exits=2).stderr


def test_server_option_takes_either_address(home, server, collection, name):
    collection.put(new_item("sock", {"title": "Sock"}))
    assert home.json("search", "sock", "-c", name, "--server", server.url)["hits"][0]["id"] == "sock"
    assert home.json("--server", server.grpc, "search", "sock", "-c", name)["hits"][0]["id"] == "sock"
    assert not home.folder.exists()


def test_title_cannot_drive_the_terminal(server, collection, name):
    collection.put(new_item("a", {"title": "sock\x1b[2J\nfake line"}))
    assert server.home.run("search", "sock", "-c", name).stdout.splitlines()[1].endswith("sock\\x1b[2J fake line")


def test_missing_source_is_refused_by_name(server, tmp_path):
    assert "No such file" in server.home.run("ingest", tmp_path / "nowhere", exits=2).stderr


@pytest.mark.skipif(clusters.WANTED, reason="a cluster has no home to serve")
def test_second_server_on_a_home_or_a_port_is_refused(server, home):
    assert f"served already, at {server.url}" in server.home.run("serve", exits=2).stderr
    assert "Pick another with --port" in home.run("serve", "--port", server.url.rpartition(":")[2], exits=2).stderr


def test_server_listens_only_on_loopback(home):
    assert "not loopback" in home.run("serve", "--host", "0.0.0.0", exits=2).stderr


def test_two_commands_at_once_share_a_home(home, album):
    processes = [home.start("ingest", album[0], "-c", name, "--json") for name in ("one", "two")]
    assert [json.loads(process.communicate()[0])["added"] for process in processes] == [10, 10]


def test_ingest_takes_over_when_the_server_it_used_is_killed(home, tmp_path):
    (tmp_path / "shop.csv").write_text("id,title\n" + "".join(f"{n},Sock number {n}\n" for n in range(160)))
    with Server(home) as server:
        ingest = home.start("ingest", tmp_path / "shop.csv", "--json")
        eventually(lambda: len(home.inferences()) > 40)
        server.process.kill()
    assert json.loads(ingest.communicate()[0])["added"] == 160
    assert home.json("collections", "show", "default")["item_count"] == 160
