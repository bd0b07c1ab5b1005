"""A load that goes on while one part of a cluster after another is killed. A test and a benchmark share it."""

import csv
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import redis
from PIL import Image

from crosslens.client import new_item
from crosslens.errors import ResourceExhaustedError, UnavailableError
from crosslens.fields import to_struct
from crosslens.v1.items_pb2 import Item, Patch, WriteItemsRequest
from crosslens.v1.items_pb2_grpc import ItemServiceStub
from tests.clusters import producer, send
from tests.product import eventually
from tests.scenes import as_jpeg

WIPE = "Redis wiped"
OUTAGES = ["image", "text", "encoding", "ranking", "intake", "index", "gateway", "postgres", WIPE, "broker", "s3"]


def insisting(call):
    """As a client should, it sends again what was not answered."""

    def attempt():
        try:
            return [call()]
        except UnavailableError, ResourceExhaustedError:
            time.sleep(0.2)

    return eventually(attempt, seconds=120)[0]


class Load:
    """Each round brings items by a catalogue, by the bulk queue and by gRPC, and patches and deletes some of them."""

    def __init__(self, server, client, name, folder):
        self._server, self._client, self._name, self._folder = server, client, name, folder
        self._collection, self._items = client.collection(name), ItemServiceStub(client.channel)
        self._producer, self._made = producer(server), 0
        self.prices = {}
        self._write(self._requests(1))
        self.settle()
        client.wait(self._collection.taggers.by_words(["red", "green", "blue"]))  # Now batches pass ranking too.

    def through(self, outage, size, down_seconds):
        """Gives the seconds from the restart to the first item that was finished, and to the last."""
        cluster, third = self._server.cluster, size // 3
        self._ingest(third)
        self._write(self._requests(size - 2 * third - third // 2))
        if outage == WIPE:
            redis.Redis.from_url(self._server.home.environment["CROSSLENS_BROKER_URL"]).flushall()
        else:
            cluster.kill(outage)
        with ThreadPoolExecutor(1) as pool:
            writing = pool.submit(self._write, list(self._requests(third // 2)))
            self._queue(third)
            time.sleep(down_seconds)
            begun = time.monotonic()
            if outage != WIPE:
                cluster.start(outage, wait=False)
            before = self._counts()[0]
            eventually(lambda: (now := self._counts()[0]) > before or now == len(self.prices), seconds=300)
            resumed = time.monotonic() - begun
            writing.result()
        self.settle()
        cluster.wait(*cluster.names)
        return resumed, time.monotonic() - begun

    def settle(self):
        def settled():
            time.sleep(0.2)
            jobs = insisting(lambda: list(self._client.list_jobs(self._name)))
            return self._counts() == (len(self.prices), 0) and all(job.done for job in jobs)

        eventually(settled, seconds=300)

    def verify(self):
        """Every accepted write is in the ledger and in the vector store, once."""
        items = list(self._collection.items())
        assert {item.id: item.fields["price"] for item in items} == self.prices
        assert all(item.state == Item.STATE_READY and not item.errors for item in items)
        assert not any(job.counts.failed for job in self._client.list_jobs(self._name))
        for price in set(self.prices.values()):
            hits = self._collection.search("thing", filter=f"price:{price}", limit=10_000).hits
            assert Counter(hit.id for hit in hits) == Counter(i for i, p in self.prices.items() if p == price)
        report = self._server.home.json("check")
        assert not [line for line in report["repaired"] + report["unrepaired"] if self._name in line]

    def _counts(self):
        time.sleep(0.1)
        found = insisting(lambda: self._client.get_collection(self._name))
        return found.item_count, found.pending_count

    def _new(self, count):
        """Each has a picture that no other has, so the model has to run."""
        for _ in range(count):
            self._made += 1
            self.prices[item := f"n{self._made}"] = 1
            picture = Image.new("RGB", (64, 64), (self._made % 256, self._made // 256 * 8, 99))
            yield item, {"title": f"Thing {item}", "price": 1}, as_jpeg(picture) + f"{self._name} {item}".encode()

    def _ingest(self, count):
        with (path := self._folder / f"{self._made}.csv").open("w", newline="") as file:
            (rows := csv.writer(file)).writerow(["id", "title", "price", "image"])
            for item, fields, picture in self._new(count):
                (self._folder / f"{item}.jpg").write_bytes(picture)
                rows.writerow([item, *fields.values(), f"{item}.jpg"])
        self._collection.ingest(path)

    def _requests(self, count):
        """Later requests change and delete what earlier ones brought."""
        items, parent = [new_item(*each) for each in self._new(count)], self._collection.name
        gone = new_item(f"gone-{items[0].id}", {"title": "Thing that goes", "price": 1})
        yield WriteItemsRequest(parent=parent, idempotency_key=items[0].id, items=[*items, gone])
        for price in (2, 3):
            patch, key = Patch(id=items[0].id, fields=to_struct({"price": price})), f"{items[0].id}-{price}"
            self.prices[patch.id] = price
            yield WriteItemsRequest(parent=parent, idempotency_key=key, patches=[patch], deletes=[gone.id])

    def _write(self, requests):
        for request in requests:
            insisting(lambda request=request: self._items.WriteItems(request))

    def _queue(self, count):
        for request in list(self._requests(count)) * 2:  # A producer that is unsure sends everything again.
            send(self._producer, request)
