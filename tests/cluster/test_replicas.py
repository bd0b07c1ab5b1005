"""Two replicas of the index's writing side, on one PostgreSQL and one vector store."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from crosslens.fields import to_struct
from crosslens.internal.v1.records_pb2 import Record
from crosslens_index.ledger import collections, items, tables
from crosslens_index.stores.edge import EdgeStore
from deploy.local import Cluster
from tests.ledgers import Index

IDS = [f"item-{n}" for n in range(12)]


@pytest.fixture(scope="module")
def ledger_url(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("postgres"), services=["postgres"]) as cluster:
        yield cluster.environment("index")["CROSSLENS_LEDGER_URL"].replace("postgresql:", "postgresql+psycopg:")


@pytest.fixture
def replicas(ledger_url, tmp_path, name):
    store = EdgeStore(tmp_path)
    with ThreadPoolExecutor() as pool:  # They race to make the tables and the collection.
        first, second = pool.map(lambda _: Index(ledger_url, store, name), range(2))
    with closing(first), closing(second):
        yield first, second


def test_migration_makes_the_tables(replicas):
    with replicas[0].database.read() as db:
        assert compare_metadata(MigrationContext.configure(db), tables.metadata) == []


@pytest.mark.parametrize("seed", range(3))
def test_updates_and_deletes_keep_their_order(replicas, seed):
    """Writers meet on the same items, and every batch is handed out again and again, and applied late."""
    written = threading.Event()

    def write(number):
        chance = random.Random(f"{seed} {number}")
        own, last = f"own-{number}", None
        for step in range(1, 40):
            some, deleting = chance.sample(IDS, 3), chance.random() < 0.3
            records = [Record(id=each, fields=to_struct({"title": str(step)})) for each in (*some, own)]

            def change(writes, some=some, deleting=deleting, records=records):
                writes.lock([*some, own])
                writes.put(records[1:])
                writes.delete([some[0], *[own] * deleting], missing_ok=True)

            chance.choice(replicas).write(change)
            last = None if deleting else step
        return own, last

    def work(number):
        chance, held = random.Random(f"{seed} worker {number}"), []
        while (claimed := replicas[number % 2].claim(lease_seconds=-1)) or not written.is_set():
            held += claimed
            chance.shuffle(held)
            while len(held) > 2:
                chance.choice(replicas).apply(held.pop())
        for late in held:
            replicas[number % 2].apply(late)

    with ThreadPoolExecutor(8) as pool:
        workers = [pool.submit(work, number) for number in range(4)]
        try:
            lasts = dict(pool.map(write, range(4)))
        finally:
            written.set()
        for worker in workers:
            worker.result()
    first, _ = replicas
    with first.database.read() as db:
        truth = {row.id: int(row.record.fields["title"]) for row in items.page(db, first.id, "", 99)}
        assert collections.counts(db, first.id) == (len(truth), 0)
    assert first.shard() == truth
    assert {own: truth.get(own) for own in lasts} == lasts
