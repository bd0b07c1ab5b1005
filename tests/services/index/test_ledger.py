"""The ledger and a real Edge shard, driven as the services drive them, with batches late, twice and lost."""

import sqlite3
import tempfile
import time
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given, settings
from hypothesis import strategies as st

from crosslens.errors import FailedPreconditionError
from crosslens.fields import to_struct
from crosslens.internal.v1.records_pb2 import Record
from crosslens.v1.items_pb2 import Patch
from crosslens_index.ledger import items, tables
from crosslens_index.ledger.database import FORMAT_VERSION, Database
from tests.ledgers import Index


@pytest.fixture
def index(tmp_path):
    with closing(Index.at(tmp_path)) as opened:
        yield opened


STEPS = st.tuples(
    st.sampled_from(["put", "put", "patch", "delete", "claim", "apply", "apply"]),
    st.sampled_from("ab"),
    st.integers(1, 4),
)


@settings(max_examples=60)
@given(st.lists(STEPS, min_size=5, max_size=25))
def test_shard_ends_up_with_the_last_writes_whatever_happens_to_the_batches(steps):
    with tempfile.TemporaryDirectory() as folder, closing(Index.at(folder)) as index:
        expected, in_flight = {}, []
        for step, item, number in steps:
            if step == "put":
                index.put(item, number)
                expected[item] = number
            elif step == "patch" and item in expected:
                patch = Patch(id=item, fields=to_struct({"price": number}))
                index.write(lambda writes, patch=patch: writes.patch([patch]))
            elif step == "delete" and expected.pop(item, None):
                index.write(lambda writes, item=item: writes.delete([item]))
            elif step == "claim":
                in_flight += index.claim(lease_seconds=-1)
            elif step == "apply" and in_flight:
                index.apply(in_flight[-number % len(in_flight)])
        while swept := index.claim(lease_seconds=-1):
            for batch in swept:
                index.apply(batch)
        for late in in_flight:
            index.apply(late)
        assert index.shard() == expected
        with index.database.read() as db:
            assert not any(row.pending for row in items.load(db, index.id, "ab").values())


def test_item_keeps_its_old_vectors_when_a_service_fails_on_its_new_text(index):
    index.put("a", 1)
    index.apply(index.claim()[0])
    index.put("a", 2)
    [batch] = index.claim()
    [item] = batch.items
    del item.parts[:]
    item.faulted = True
    item.errors.append("the text service failed")
    index.apply(batch)
    with index.database.read() as db:
        row = items.load(db, index.id, "a")["a"]
    assert (index.shard(), row.errors, row.pending) == ({"a": 1}, ["the text service failed"], False)


@pytest.mark.parametrize(("seconds", "size"), [(0, 256), (60, 128)])
def test_batch_after_a_quick_one_is_twice_as_large(index, seconds, size):
    records = [Record(id=str(number), fields=to_struct({"title": "1"})) for number in range(1000)]
    index.write(lambda writes: writes.put(records))
    first, *_ = index.claim()
    first.claim_time = time.time() + 60 - 2 * seconds  # Far to either side, however slow the machine is.
    index.apply(first)
    assert [len(batch.items) for batch in index.claim()] == [size]


def test_only_a_few_batches_are_in_flight_and_a_patch_overtakes_them(index):
    index.put("patched", 1)
    index.apply(index.claim()[0])
    for number in range(500):
        index.put(str(number), number)
    assert [len(batch.items) for batch in index.claim()] == [128] * 3  # Small writes that wait are merged.
    assert index.claim() == []
    index.write(lambda writes: writes.patch([Patch(id="patched", fields=to_struct({"price": 2}))]))
    [batch] = index.claim()
    assert batch.items == []


def test_migrations_make_the_tables_that_the_code_uses(index):
    with index.database.read() as db:
        context = MigrationContext.configure(db)
        assert compare_metadata(context, tables.metadata) == []
        assert context.get_current_revision() == str(FORMAT_VERSION)


def test_ledger_of_a_newer_format_is_refused_and_left_untouched(tmp_path):
    Database(f"sqlite:///{tmp_path}/ledger").close()
    with closing(sqlite3.connect(tmp_path / "ledger")) as db, db:
        db.execute("UPDATE alembic_version SET version_num = '99'")
    before = (tmp_path / "ledger").read_bytes()
    with pytest.raises(FailedPreconditionError, match="newer Crosslens"):
        Database(f"sqlite:///{tmp_path}/ledger")
    assert (tmp_path / "ledger").read_bytes() == before
