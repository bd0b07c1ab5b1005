import json
import re
import subprocess
import sys
from contextlib import suppress
from datetime import date
from decimal import Decimal
from uuid import UUID

import pytest
import redis
from kombu.exceptions import OperationalError

from crosslens import limits
from crosslens.client import new_item
from crosslens.errors import NotFoundError
from crosslens.v1.items_pb2 import WriteItemsRequest
from tests.clusters import producer, send
from tests.product import ROOT, eventually, photo


@pytest.fixture
def queue(server):
    with redis.Redis.from_url(server.home.environment["CROSSLENS_BULK_URL"]) as connected:
        yield connected
        connected.delete("refused")


def counts(client, name):
    with suppress(NotFoundError):
        found = client.get_collection(name)
        return found.item_count, found.pending_count


def test_producer_in_the_docs_works_and_may_run_twice(server, client, queue):
    example = re.search(r"```python\n(import os\n.*?)```", (ROOT / "docs/reference/api.md").read_text(), re.DOTALL)[1]
    assert "crosslens." not in example.replace("crosslens.write", "")
    for first in True, False:
        subprocess.run([sys.executable, "-c", example], env=server.home.environment, check=True)
        eventually(lambda: not queue.llen("shop") and counts(client, "shop") == (1, 0))
        if first:
            client.collection("shop").patch("42", {"note": "patched"})
    assert client.collection("shop").get("42").fields["note"] == "patched"


def test_bad_tasks_are_set_aside_with_their_reason_and_hold_up_none(server, client, name, queue):
    app, good = producer(server), {"parent": f"collections/{name}", "items": [{"id": "a", "fields": {"title": "A"}}]}
    app.send_task("crosslens.write", kwargs=good)
    app.send_task("crosslens.put", kwargs=good)
    app.send_task("crosslens.write", kwargs=good, serializer="pickle")
    app.send_task("crosslens.write", args=[good])
    app.send_task("crosslens.write", kwargs=good | {"idempotency_key": "1", "itmes": []})
    secret = {"items": [{"id": "b", "pictures": [{"path": "/outside/the/roots.jpg"}]}]}
    app.send_task("crosslens.write", kwargs=good | secret | {"idempotency_key": "2"})
    app.send_task("crosslens.write", kwargs=good | {"idempotency_key": "0"}, countdown=5)
    queue.lpush("celery", b"\xff not a task")
    app.send_task("crosslens.write", kwargs=good | {"idempotency_key": "3"})
    app.send_task("crosslens.write", kwargs=good | {"idempotency_key": "3", "deletes": ["a"]})
    eventually(lambda: not queue.llen("celery") and counts(client, name) == (1, 0))
    refused = [json.loads(each) for each in reversed(queue.lrange("refused", 0, -1))]
    assert (refused[4]["idempotency_key"], refused[0]["kwargs"]) == ("1", good)
    reasons = [each["reason"] for each in refused]
    expected = ["needs one", "no task", "serializer json", "kwargs", "did you mean items", "cannot be read"]
    for part, reason in zip(
        [*expected, "in order", "not a Celery task", "used for other writes"], reasons, strict=True
    ):
        assert part in reason
    [wrong] = [each for each in server.home.json("doctor", exits=1)["findings"] if each["wrong"]]
    assert wrong["subject"] == "bulk queue" and "9 tasks" in wrong["detail"]


def test_full_backlog_holds_back_its_own_queue_and_no_other_writer(server, client, name, collection, queue):
    client.create_collection(name, signals=["words"])
    app, tasks = producer(server), limits.SENDER_BACKLOG // 1000 + 2
    server.cluster.stop("text")
    try:
        for task in range(tasks):
            items = [new_item(f"{task}-{n}", {"title": "Mug"}) for n in range(1000)]
            send(app, WriteItemsRequest(parent=collection.name, idempotency_key=str(task), items=items), "large")
        eventually(lambda: counts(client, name) == (0, limits.SENDER_BACKLOG))
        small = [new_item("small", vectors={"own": [1, 0]})]
        send(app, WriteItemsRequest(parent=collection.name, idempotency_key="small", items=small), "small")
        eventually(lambda: counts(client, name) == (1, limits.SENDER_BACKLOG))
        assert queue.llen("large") == 2
    finally:
        server.cluster.start("text")
    eventually(lambda: counts(client, name) == (tasks * 1000 + 1, 0), seconds=200)


def test_full_redis_refuses_the_producer_and_drains_again(server, client, name, queue):
    app, sent = producer(server), 0
    server.cluster.stop("gateway")
    try:
        with pytest.raises(OperationalError, match="maxmemory"):
            for sent in range(1000):
                fields = {"title": "Mug", "path": "x" * 500_000}
                task = {"parent": f"collections/{name}", "idempotency_key": str(sent)}
                app.send_task(
                    "crosslens.write", kwargs=task | {"items": [{"id": str(sent) * (sent > 0), "fields": fields}]}
                )
    finally:
        server.cluster.start("gateway")
    eventually(lambda: not queue.llen("celery"))
    assert queue.llen("refused") == 1 and sent > 10
    eventually(lambda: counts(client, name) == (sent - 1, 0))


def test_values_of_a_database_export_arrive_as_plain_fields(server, client, name, collection):
    fields = {"title": "Mug", "price": Decimal("9.50"), "made": date(2026, 5, 1), "code": UUID(int=1)}
    item = {"id": "a", "fields": fields, "pictures": [{"data": photo("coffee")}]}
    task = {"parent": collection.name, "idempotency_key": "1", "items": [item]}
    producer(server).send_task("crosslens.write", kwargs=task)
    eventually(lambda: counts(client, name) == (1, 0))
    plain = {"title": "Mug", "price": 9.5, "made": "2026-05-01", "code": str(UUID(int=1))}
    assert (dict(collection.get("a").fields), collection.picture("a")) == (plain, photo("coffee"))
