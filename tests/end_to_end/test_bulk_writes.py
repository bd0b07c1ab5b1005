import time

import pytest

from crosslens.client import new_item
from crosslens.errors import InvalidArgumentError
from tests.product import eventually, photo


def settled(client, name):
    return eventually(lambda: not (found := client.get_collection(name)).pending_count and found).item_count


def test_stream_takes_any_number_in_order(client, name, collection):
    items = (new_item(n % 1500, {"price": n}, vectors={"own": [n, 1]}) for n in [*range(2500), 999, 2499])
    assert collection.stream(items) == 2502
    assert settled(client, name) == 1500
    assert [hit.id for hit in collection.search(filter="price:2499").hits] == ["999"]


def test_stream_ends_at_a_bad_item_or_with_the_callers_own_error(collection):
    with pytest.raises(InvalidArgumentError, match=r"items\[1\]"):
        collection.stream([new_item("a", {"price": 1}), new_item("empty")])
    with pytest.raises(ZeroDivisionError):
        collection.stream(new_item(n, {"title": "Mug", "price": 1 / n}) for n in (1, 0))
    assert [item.id for item in collection.items()] == ["1"]


def test_writes_under_one_key_are_made_once_and_all_or_none(http, client, name, collection):
    def write(**body):
        return http.post(f"/v1/collections/{name}/items:write", json=body)

    first = {"idempotency_key": "k", "items": [{"id": each, "fields": {"title": "Mug"}} for each in "ab"]}
    assert write(**first, deletes=["b", "never"]).json() == {"idempotency_key": "k", "duplicate": False}
    collection.delete("a")
    assert write(**first, deletes=["b", "never"]).json()["duplicate"]
    assert "used for other writes" in write(**first).json()["error"]["message"]
    second = first | {"idempotency_key": "k2"}
    assert write(**second, patches=[{"id": "never", "fields": {"price": 1}}]).status_code == 404
    assert settled(client, name) == 0
    assert not write(**second).json()["duplicate"]
    assert settled(client, name) == 2


def test_failed_items_are_listed_and_retried(server, http, name, collection, tmp_path):
    late = {"pictures": [{"path": str(tmp_path / "late.jpg")}]}
    http.put(f"/v1/collections/{name}/items/late", json=late)
    collection.put_many([new_item("good", {"title": "Mug"}), new_item("broken", pictures=b"not a picture")])
    assert "not found" in server.home.run("items", "list", "--failed", "-c", name).stdout
    assert [item.id for item in collection.items(failed=True)] == ["broken", "late"]
    (tmp_path / "late.jpg").write_bytes(photo("cat"))
    report = server.home.json("items", "retry", "-c", name, exits=1)
    assert (report["added"], [each["source"] for each in report["failures"]]) == (1, ["broken"])
    assert [item.id for item in collection.items(failed=True)] == ["broken"]
    assert collection.search("a kitten").hits[0].id == "late"


def test_collection_that_is_deleted_during_a_load_leaves_nothing(server, client, name, collection):
    before = set(server.home.find_blobs("collections/*/thumbnails/*/*"))
    collection.stream(new_item(n, pictures=photo("cat") + f"{name}{n}".encode()) for n in range(32))
    eventually(lambda: set(server.home.find_blobs("collections/*/thumbnails/*/*")) - before)
    client.delete_collection(name)
    client.collection(f"{name}2").put_many(
        new_item(n, pictures=photo("cat") + f"{n}{name}".encode()) for n in range(40)
    )
    client.delete_collection(f"{name}2")
    eventually(lambda: set(server.home.find_blobs("collections/*/thumbnails/*/*")) <= before)


def test_collection_that_is_deleted_while_it_learns_keeps_nothing_learnt(server, client, name, collection):
    before = set(server.home.find_blobs("collections/*/encoders/*"))
    for seconds in (0.02, 0.05, 0.1, 0.2, None):
        collection.put_many(new_item(n, {"title": f"{['red hat', 'blue coat'][n % 2]} {n % 5}"}) for n in range(12))
        jobs = collection.signals.add("topics"), collection.taggers.cluster(2)
        if seconds:
            time.sleep(seconds)
        else:  # These have their turn after the others.
            for job in jobs:
                client.wait(job)
        client.delete_collection(name)
    eventually(lambda: set(server.home.find_blobs("collections/*/encoders/*")) <= before, seconds=20)
