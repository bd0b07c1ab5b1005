"""What a Qdrant server does and local mode does not, played by a mock of its HTTP API."""

import json
import re
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import httpx
import numpy as np
import pytest
from qdrant_client import QdrantClient
from qdrant_client.http.exceptions import UnexpectedResponse

from crosslens.errors import InvalidArgumentError, UnavailableError
from crosslens.filters.tree import EVERYTHING
from crosslens_index.stores import server
from crosslens_index.stores.contract import FIXED_INDEXES, Point, Space
from crosslens_index.stores.server import connect

DENSE = Space("semantic.picture@1", 2, quantisation="int8")
QUERY = np.ones(2, np.float32)
DONE = {"operation_id": 1, "status": "completed"}
READS = {
    "nearest": lambda store, limit=5: store.nearest("shop", DENSE, QUERY, limit),
    "heads": lambda store, limit=5: store.heads("shop", EVERYTHING, limit),
    "field_names": lambda store, limit=5: store.field_names("shop", limit),
    "sample": lambda store, limit=5: store.sample("shop", DENSE, limit),
    "dense_vectors": lambda store: store.dense_vectors("shop", DENSE, [Point("a", 0, 0, {}, {}).id]),
    "points": lambda store: store.points("shop", ["a"]),
    "items": lambda store: list(store.items("shop")),
}
WRITES = {
    "replace": lambda store: store.replace("shop", ["a"], [Point("a", 0, 0, {DENSE.name: QUERY}, {})]),
    "delete": lambda store: store.replace("shop", ["a"], []),
    "set_fields": lambda store: store.set_fields("shop", "a", {}),
    "add_space": lambda store: store.ensure("shop", [Space("other@1", 2)]),
    "drop_space": lambda store: store.drop_space("shop", DENSE.name),
}


def blank_description():
    local = QdrantClient(":memory:")
    local.create_collection("blank", vectors_config={})
    return local.get_collection("blank").model_dump(mode="json")


class Qdrant(ThreadingHTTPServer):
    """One collection, whose schema it keeps. `before` sees each request first, and may answer it."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.before = lambda call: None
        self.created, self.vectors, self.indexes, self.points = None, {}, {}, []

    def answer(self, call, body):
        description = blank_description()
        match re.split("[ /]+", call.strip()):
            case ["GET", "exists"]:
                return 200, {"exists": bool(self.created)}
            case ["PUT"] if self.created:
                return 409, "Collection already exists"
            case ["PUT"]:
                self.created = body
                return 200, True
            case _ if not self.created:
                return 404, "Collection doesn't exist"
            case ["GET"]:
                description["config"]["params"]["vectors"] = self.vectors
                description["payload_schema"] = {
                    key: {"data_type": each["type"], "points": 0} for key, each in self.indexes.items()
                }
                return 200, description
            case ["DELETE"]:
                self.created, self.vectors, self.indexes = None, {}, {}
                return 200, True
            case ["PATCH"]:
                for name, change in body["vectors"].items():
                    self.vectors[name] |= change
                return 200, True
            case ["PUT", "vectors", name] if name not in self.vectors:
                self.vectors[name] = body["dense"]
            case ["DELETE", "vectors", name] if name in self.vectors:
                del self.vectors[name]
            case ["PUT", "index"]:
                self.indexes[body["field_name"]] = body["field_schema"]
            case ["PUT", "points"]:
                self.points += body["points"]
            case ["POST", "points", "delete" | "payload"]:
                pass
            case _:
                return 400, "Wrong input"
        return 200, DONE


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = f"{self.command} {unquote(urlsplit(self.path).path).removeprefix('/collections/crosslens-shop')}".strip()
        if self.headers["api-key"] != "key":
            status, result = 401, "Invalid API key"
        elif len(body) > 32 << 20:
            status, result = 400, "JSON payload is larger than allowed"
        else:
            status, result = self.server.before(call) or self.server.answer(call, json.loads(body or "{}"))
        if status:
            self.send_response(status)
            self.send_header("Retry-After", "1")
            self.end_headers()
            self.wfile.write(
                json.dumps({"result": result} if status == 200 else {"status": {"error": result}}).encode()
            )

    do_GET = do_PUT = do_POST = do_PATCH = do_DELETE = respond  # noqa: N815

    def log_message(self, *arguments):
        pass


@pytest.fixture
def qdrant():
    with Qdrant() as mock:
        threading.Thread(target=mock.serve_forever, args=(0.01,)).start()
        yield mock
        mock.shutdown()


@pytest.fixture
def store(qdrant):
    opened = connect(qdrant.url, "key")
    opened.ensure("shop", [DENSE])
    yield opened
    opened.close()


def overtake(qdrant, call, change):
    """Have another replica make a change just before the server gets to `call`."""

    def before(seen):
        if seen == call:
            qdrant.before = lambda call: None
            change(connect(qdrant.url, "key"))

    qdrant.before = before


@pytest.mark.filterwarnings("error")
def test_connecting_needs_no_server_and_a_call_then_says_that_it_is_away():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        store = connect(f"http://127.0.0.1:{unheard.getsockname()[1]}", "key")
        with pytest.raises(UnavailableError, match=r"Qdrant at 127\.0\.0\.1:\d+ does not answer"):
            store.ensure("shop", [DENSE])


def test_wrong_url_names_its_variable():
    with pytest.raises(InvalidArgumentError, match="CROSSLENS_QDRANT_URL"):
        connect("ftp://127.0.0.1", None)


def test_wrong_key_makes_work_wait_and_names_its_variable(qdrant):
    with pytest.raises(UnavailableError, match="CROSSLENS_QDRANT_API_KEY"):
        connect(qdrant.url, "wrong").spaces("shop")


@pytest.mark.parametrize("status", [None, 408, 429, 500, 503], ids=lambda status: status or "hangs up")
def test_server_in_trouble_is_unavailable_and_never_empty(qdrant, store, status):
    assert store.spaces("shop")
    qdrant.before = lambda call: (status, "in trouble")
    for call in (READS | WRITES).values():
        with pytest.raises(UnavailableError):
            call(store)
    qdrant.before = lambda call: None
    WRITES["replace"](store)
    assert len(qdrant.points) == 1


def test_server_that_hangs_is_unavailable(qdrant, store, monkeypatch):
    monkeypatch.setattr(server, "TIMEOUT", httpx.Timeout(0.05))
    qdrant.before = lambda call: time.sleep(0.3) or (None, "")
    with pytest.raises(UnavailableError, match="timed out"):
        store.spaces("shop")


@pytest.mark.parametrize("write", WRITES)
def test_write_that_is_not_yet_applied_is_not_done(qdrant, store, write):
    qdrant.before = lambda call: None if call.startswith("GET") else (200, {"status": "wait_timeout"})
    with pytest.raises(UnavailableError, match="behind"):
        WRITES[write](store)


@pytest.mark.parametrize("read", READS)
def test_refusal_that_nothing_explains_is_raised(store, read):
    with pytest.raises(UnexpectedResponse, match="400"):
        READS[read](store)


@pytest.mark.parametrize("read", ["nearest", "heads", "field_names", "sample"])
def test_limit_of_zero_finds_nothing(store, read):
    assert READS[read](store, 0) == []


@pytest.mark.parametrize("call", ["PUT", "PUT /index", f"PUT /vectors/{DENSE.name}", "PATCH"])
def test_two_replicas_can_create_the_same_things_at_once(qdrant, call):
    overtake(qdrant, call, lambda other: other.ensure("shop", [DENSE]))
    connect(qdrant.url, "key").ensure("shop", [DENSE])
    assert qdrant.indexes.keys() == FIXED_INDEXES.keys() and qdrant.vectors[DENSE.name]["quantization_config"]


def test_two_replicas_can_drop_the_same_things_at_once(qdrant, store):
    overtake(qdrant, f"DELETE /vectors/{DENSE.name}", lambda other: other.drop_space("shop", DENSE.name))
    store.drop_space("shop", DENSE.name)
    overtake(qdrant, "DELETE", lambda other: other.drop("shop"))
    store.drop("shop")
    assert not qdrant.created


@pytest.mark.parametrize("read", READS)
def test_read_finds_nothing_in_what_another_replica_dropped(qdrant, store, read):
    assert store.spaces("shop")
    connect(qdrant.url, "key").drop("shop")
    assert READS[read](store) == []


def test_what_another_replica_dropped_is_made_again_whole(qdrant, store):
    store.set_fields("shop", "a", {"price": 1})
    indexes = dict(qdrant.indexes)
    connect(qdrant.url, "key").drop("shop")
    store.ensure("shop", [DENSE])
    store.set_fields("shop", "a", {"price": 1})
    assert qdrant.indexes == indexes and DENSE.name in qdrant.vectors


def test_space_whose_making_was_cut_short_is_quantised_later(qdrant):
    store = connect(qdrant.url, "key")
    qdrant.before = lambda call: (503, "") if call == "PATCH" else None
    with pytest.raises(UnavailableError):
        store.ensure("shop", [DENSE])
    qdrant.before = lambda call: None
    store.ensure("shop", [DENSE])
    assert qdrant.vectors[DENSE.name]["quantization_config"]["scalar"]["type"] == "int8"


def test_collection_is_lenient_and_leaves_shards_and_copies_to_the_server(qdrant, store):
    store.set_fields("shop", "a", {"price": 1, "place": {"lat": 1, "lon": 2}})
    assert qdrant.created == {"vectors": {}, "strict_mode_config": {"enabled": False}}
    assert all(each["enable_hnsw"] is False and each["memory"] == "cached" for each in qdrant.indexes.values())


@pytest.mark.parametrize(("length", "fields"), [(10_000, {}), (2, {"tags": [f"tag {n}" for n in range(10_000)]})])
def test_more_than_a_request_holds_is_sent_in_several(qdrant, store, length, fields):
    vector = -np.random.default_rng(0).random(length, np.float32)
    points = [Point("a", n, n, {DENSE.name: vector}, fields) for n in range(200)]
    store.replace("shop", ["a"], points)
    assert [each["id"] for each in qdrant.points] == [point.id for point in points]
    assert len(json.dumps(qdrant.points)) > 32 << 20
