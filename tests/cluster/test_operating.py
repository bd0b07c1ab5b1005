import socket
from contextlib import closing

import pytest
from google.protobuf.empty_pb2 import Empty
from prometheus_client.parser import text_string_to_metric_families

from crosslens.client import new_item
from crosslens.errors import UnavailableError
from crosslens.settings import Settings
from crosslens.wiring.rpc.peers import Peers
from tests.product import Home, photo


def metrics(server, service):
    text = server.metrics(service)
    return [sample for family in text_string_to_metric_families(text) for sample in family.samples]


def test_request_id_is_in_the_answer_and_the_json_log_and_no_secret_is(server, http, name, collection):
    collection.put(new_item("a", {"title": "Mug"}))
    answer = http.post(f"/v1/collections/{name}/search", json={"item": "gone"}, headers={"X-Request-Id": name})
    assert (answer.status_code, answer.headers["x-request-id"]) == (404, name)
    for service in "gateway", "index":
        assert [line["status"] for line in server.lines(service) if line.get("request_id") == name] == ["NOT_FOUND"]
    for service in server.services:
        log = server.cluster.log(service)
        assert len(server.lines(service)) == len(log.splitlines())
        assert server.home.environment["CROSSLENS_CREDENTIAL"] not in log


def test_each_service_counts_its_work(server, name, collection):
    collection.put(new_item("a", {"title": "Mug"}, photo("coffee")))
    collection.search("mug")
    for service in server.services:
        counted = [each for each in metrics(server, service) if each.name == "crosslens_work_seconds_count"]
        assert sum(each.value for each in counted if each.labels["status"] == "OK") > 0
    assert ("crosslens_items", {"collection": name}, 1) in [each[:3] for each in metrics(server, "index")]


def test_doctor_finds_all_in_order(server):
    subjects = {each["subject"] for each in server.home.json("doctor")["findings"]}
    assert {*server.services, "queue", "bulk queue", "ledger", "vectors", "blobs"} <= subjects


def test_collection_moves_from_a_laptop_to_the_cluster_and_back_without_inference(server, name, home, album, tmp_path):
    home.run("ingest", album[0])
    expected = [hit["id"] for hit in home.json("search", "a kitten")["hits"]]
    home.run("backup", tmp_path / "laptop.zip")
    server.cluster.stop("image")  # Nothing can look at a picture.
    try:
        server.home.run("restore", tmp_path / "laptop.zip", "-c", name)
        assert [hit["id"] for hit in server.home.json("search", "a kitten", "-c", name)["hits"]] == expected
        server.home.run("backup", tmp_path / "cluster.zip", "-c", name)
    finally:
        server.cluster.start("image")
    album[0].rename(tmp_path / "unplugged")
    home.run("restore", tmp_path / "cluster.zip")
    assert [hit["id"] for hit in home.json("search", "a kitten", "-c", name)["hits"]] == expected
    assert home.json("check") == {"items": 20, "repaired": [], "unrepaired": []}


def test_index_with_vectors_of_its_own_refuses_to_join(server, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        own = {"CROSSLENS_INDEX_ADDRESS": f"127.0.0.1:{free.getsockname()[1]}", "CROSSLENS_METRICS_PORT": ""}
    home = Home(tmp_path, **server.home.environment | own | {"CROSSLENS_HOME": str(tmp_path)})
    assert "Replicas need CROSSLENS_QDRANT_URL" in home.run("service", "index", exits=2).stderr


def test_service_with_another_credential_is_unavailable_and_not_a_callers_fault(server, monkeypatch):
    for variable, value in (server.home.environment | {"CROSSLENS_CREDENTIAL": "x" * 20}).items():
        monkeypatch.setenv(variable, value)
    with closing(Peers.of_cluster(Settings.from_environment())) as peers, pytest.raises(UnavailableError, match="CRED"):
        peers.keyring.ReadKeys(Empty())


def test_url_that_cannot_be_read_is_not_quoted(server):
    home = Home(server.home.folder, **server.home.environment | {"CROSSLENS_BULK_URL": "redis://:hush/x@127.0.0.1/0"})
    assert "percent-encode" in (said := home.run("service", "gateway", exits=2).stderr) and "hush" not in said
