"""What is kept between summaries must give the answers that a fresh start gives."""

import tempfile
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosslens.errors import InvalidArgumentError
from crosslens.fields import to_struct
from crosslens.filters import parse
from crosslens.internal.v1.points_pb2 import SummariseRequest
from crosslens.internal.v1.records_pb2 import Record
from crosslens.v1.items_pb2 import Patch
from crosslens_index.field_names import FieldNames
from crosslens_index.ledger import changes, collections, vocabulary
from crosslens_index.samples import Samples
from crosslens_index.summaries import selections, table
from crosslens_index.summaries.summariser import Summariser
from tests.ledgers import SPACE, Index


class Shop(Index):
    def change(self, item, fields):
        """Puts the item if the fields have a title, deletes it if there are none, and otherwise patches it."""
        if fields is None:
            self.write(lambda writes: writes.delete([item]))
        elif "title" in fields:
            self.write(lambda writes: writes.put([Record(id=item, fields=to_struct(fields))]))
        else:
            self.write(lambda writes: writes.patch([Patch(id=item, fields=to_struct(fields))]))
        for batch in self.claim():
            self.apply(batch)

    @property
    def settings(self):
        with self.database.read() as db:
            return collections.settings_by_id(db, self.id)

    def kept(self, kind):
        return kind(self.database, self.store)

    def summary(self, summarise, filter="", **options):
        return summarise(
            SummariseRequest(limit=10_000, settings=self.settings, every_selected=True, **options), parse(filter)
        )


@pytest.fixture
def shop(tmp_path):
    with closing(Shop.at(tmp_path)) as opened:
        yield opened


_VALUE = st.sampled_from([None, "red", "Red", 1, True, 2.5, "2.5", ["red", 1]])
_ROW = st.fixed_dictionaries({}, optional={"a": _VALUE, "b": _VALUE})
_FIELDS = st.fixed_dictionaries({"title": st.just("1")}, optional={"a": _VALUE, "variants": st.lists(_ROW, max_size=2)})


@settings(max_examples=8, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("wxyz"), st.none() | _FIELDS), min_size=6, max_size=12))
def test_kept_summaries_follow_every_change(steps):
    with tempfile.TemporaryDirectory() as folder, closing(Shop.at(folder)) as shop:
        kept, live = shop.kept(Summariser), set()
        for item, fields in steps:
            if fields or item in live:
                shop.change(item, fields)
                live = live | {item} if fields else live - {item}
            for filter in ("", "a:red", "NOT b:>0"):
                options = {"facets": ["a", "b"], "sort_field": "a", "descending": bool(filter)}
                assert shop.summary(kept, filter, **options) == shop.summary(shop.kept(Summariser), filter, **options)
            assert shop.summary(kept).total == len(live)


def test_a_large_selection_follows_items_that_join_leave_and_change(shop, monkeypatch):
    monkeypatch.setattr(table, "_LONG_LIST", 1)
    monkeypatch.setattr(table, "_READ_PER_TURN", 7)
    monkeypatch.setattr(selections, "_SCANNED_PER_BISECTION", 1)
    prices, kept = {str(n): n for n in range(60)}, shop.kept(Summariser)
    records = [Record(id=item, fields=to_struct({"title": "1", "price": price})) for item, price in prices.items()]
    shop.write(lambda writes: writes.put(records))
    for item, price in [("0", 0), ("5", 5.5), ("7", 70), ("55", 0.5), ("9", None), ("new", 20.5)]:
        shop.change(item, None if price is None else {"title": "1", "price": price})
        prices[item] = price
        cheap = sorted((each for each in prices if prices[each] is not None and prices[each] < 50), key=prices.get)
        assert shop.summary(kept, "price:<50", sort_field="price").ids == cheap


def test_changes_that_the_ledger_no_longer_lists_are_not_missed(shop, monkeypatch):
    monkeypatch.setattr(changes, "GENERATIONS_KEPT", 2)
    kept = shop.kept(Summariser)
    for item in "xy":
        shop.change(item, {"title": "1", "colour": "red"})
    assert shop.summary(kept, "colour:red", facets=["colour"]).total == 2
    for item, price in zip("xyyy", range(4), strict=True):
        shop.change(item, {"price": price} | ({"colour": "blue"} if item == "x" else {}))
    assert shop.summary(kept, "colour:red").total == 1
    assert [each.value for each in shop.summary(kept, facets=["colour"]).facets[0].values] == ["blue", "red"]


def test_a_field_is_known_until_its_last_item_loses_it(shop):
    names = shop.kept(FieldNames)
    for item in "xy":
        shop.change(item, {"title": "1", "colour": "red"})
    for item in "xy":
        names.check_name(shop.settings, "colour", "facets")
        shop.change(item, {"title": "1"})
    with pytest.raises(InvalidArgumentError, match="no item has the field colour"):
        names.check_name(shop.settings, "colour", "facets")


def test_the_sample_follows_new_changed_and_deleted_items(shop):
    samples = shop.kept(Samples)
    for item, title, expected in [("x", "1", [1]), ("y", "2", [1, 2]), ("x", "3", [2, 3]), ("y", None, [3])]:
        shop.change(item, title and {"title": title})
        assert sorted(samples.dense(shop.settings, SPACE).vectors[:, 0]) == expected


def test_completions_follow_new_words_and_new_counts(shop):
    kept = vocabulary.Vocabularies()
    for counts, expected in [({"red": 2}, ["red"]), ({"read": 1}, ["red", "read"]), ({"read": 5}, ["read", "red"])]:
        with shop.database.write() as db:
            vocabulary.add(db, shop.id, counts)
            changes.record(db, shop.id, [], counts)
        with shop.database.read() as db:
            assert kept.completions(db, shop.settings, "re", 5) == expected
