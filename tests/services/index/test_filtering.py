"""Both stores against a plain evaluator. Each generated filter is a text, and a function that says what it means."""

import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from qdrant_client import QdrantClient

from crosslens.filters import parse
from crosslens_index.stores.contract import Point, Space
from crosslens_index.stores.edge import EdgeStore
from crosslens_index.stores.edge_indexer import Schedule
from crosslens_index.stores.edge_shard import INDEXED_POINTS
from crosslens_index.stores.payloads import COLUMN_INDEXES, payload_of
from crosslens_index.stores.server import ServerStore
from tests.product import eventually

pytestmark = pytest.mark.filterwarnings("ignore:.*[lL]ocal (Qdrant|mode)")

SPACE, QUERY = Space("dense", 2), np.ones(2, np.float32)
PATHS = {"size": ("size",), "色": ("色",), r'"a.\"b\""': ('a."b"',), "box.size": ("box", "size")}
DATES = ["2018-12-31T23:59:59", "2019-07-01", "2019-07-31T16:05:09+02:00", "2019-08-01T00:00:00"]
PLACES = [{"lat": 48.85, "lon": 2.35}, {"lat": 48.8, "lon": 2.13}, {"lat": -17, "lon": 179.99}]
VALUES = ["Red", " red ", "Straße", "38", 38, 19.9, "00123", 123, -1, True, False, "", None, *DATES, *PLACES]


def make_items():
    chance = random.Random(0)

    def some(names):
        def value():
            return chance.choice(VALUES) if chance.random() < 0.7 else chance.sample(VALUES, chance.randrange(4))

        return {name: value() for name in names if chance.random() < 0.7}

    items = {str(n): some(["size", "色", 'a."b"']) | {"box": some(["size"])} for n in range(60)}
    for fields in list(items.values())[::2]:
        fields["variants"] = [some(["size", "色"]) for _ in range(chance.randrange(4))]
    return items


ITEMS = make_items()


def rows_of(id):
    variants = ITEMS[id].get("variants") or [{}]
    return [ITEMS[id] | {name: v for name, v in each.items() if v is not None} | {"id": id} for each in variants]


def values_at(value, path):
    if isinstance(value, list):
        return [found for element in value for found in values_at(element, path)]
    if not path:
        return [value]
    return values_at(value.get(path[0]), path[1:]) if isinstance(value, dict) else []


def number(value):
    return float(value) if type(value) in (int, float) or value == "38" else math.nan


def kilometres(place, lat, lon):
    a, b, across = map(math.radians, (place["lat"], lat, place["lon"] - lon))
    return 6371 * math.acos(min(1, math.sin(a) * math.sin(b) + math.cos(a) * math.cos(b) * math.cos(across)))


MEANINGS = {
    "RED": lambda v: v in ("Red", " red "),
    '" STRASSE"': lambda v: v == "Straße",
    "38": lambda v: v in ("38", 38),
    "19.90": lambda v: v == 19.9,
    "00123": lambda v: v == "00123",
    "123": lambda v: v == 123,
    "true": lambda v: v is True,
    "(false OR -1)": lambda v: v is False or v == -1,
    "*": lambda v: v not in ("", None),
    "[19.9 TO 38]": lambda v: 19.9 <= number(v) <= 38,
    "{19.9 TO *]": lambda v: number(v) > 19.9,
    "<38": lambda v: number(v) < 38,
    "2019": lambda v: v in DATES[1:],
    "2019-07": lambda v: v in DATES[1:3],
    "[2018-12-31 TO 2019-07-31]": lambda v: v in DATES[:3],
    ">2019-07": lambda v: v == DATES[3],
    "near(48.85, 2.35, 10km)": lambda v: v in PLACES and kilometres(v, 48.85, 2.35) < 10,
    "near(48.85, 2.35, 20mi)": lambda v: v in PLACES and kilometres(v, 48.85, 2.35) < 32,
    "near(-17, -179.99, 5km)": lambda v: v in PLACES and kilometres(v, -17, -179.99) < 5,
}


def leaf(name, value):
    return f"{name}:{value}", lambda row: any(map(MEANINGS[value], values_at(row, PATHS[name])))


def joined(operator, parts):
    combine = any if operator == " OR " else all
    return f"({operator.join(text for text, _ in parts)})", lambda row: combine(passes(row) for _, passes in parts)


FILTERS = st.recursive(
    st.builds(leaf, st.sampled_from(list(PATHS)), st.sampled_from(list(MEANINGS)))
    | st.sampled_from(list(ITEMS)).map(lambda id: (f"id:{id}", lambda row: row["id"] == id)),
    lambda inner: (
        inner.map(lambda part: (f"NOT {part[0]}", lambda row: not part[1](row)))
        | st.builds(joined, st.sampled_from([" AND ", " ", " OR "]), st.lists(inner, min_size=2, max_size=3))
    ),
    max_leaves=6,
)


def fill(store, collection, items):
    store.ensure(collection, [SPACE])
    points = [Point(id, n, n, {SPACE.name: QUERY}, fields) for id, fields in items.items() for n in range(2)]
    store.replace(collection, list(items), points)


def passing(store, collection, text):
    return sorted(head.item for head in store.heads(collection, parse(text), 1000))


@pytest.fixture(scope="module", params=["edge", "indexed edge", "local mode"])
def store(request, tmp_path_factory):
    folder, indexed = tmp_path_factory.mktemp("vectors"), request.param == "indexed edge"
    if request.param == "local mode":
        opened = ServerStore(QdrantClient(":memory:"))
    else:
        opened = EdgeStore(folder, Schedule(100, 0.2) if indexed else None)
    fill(opened, "shop", ITEMS)
    if indexed:
        eventually((folder / "shop" / INDEXED_POINTS).exists)
    yield opened
    opened.close()


def check(store, text, passes):
    expected = sorted(id for id in ITEMS if any(map(passes, rows_of(id))))
    assert passing(store, "shop", text) == expected, text
    found = store.nearest("shop", SPACE, QUERY, 1000, filter=parse(text))
    assert sorted(match.item for match in found) == sorted(2 * expected), text
    return expected


def test_each_condition_and_its_opposite(store):
    for value in MEANINGS:
        text, passes = leaf("size", value)
        assert check(store, text, passes)
        assert check(store, f"NOT {text}", lambda row, passes=passes: not passes(row))


@settings(max_examples=120)
@given(FILTERS)
def test_filters_agree_with_the_evaluator(store, filter):
    check(store, *filter)


def test_conditions_hold_for_one_and_the_same_variant(store):
    variants = [{"size": "M", "colour": "blue"}, {"size": "L", "colour": "red", "price": 60}]
    fill(store, "variants", {"shirt": {"price": 20, "brand": "acme", "variants": variants}})
    for text in ("size:M price:20 brand:acme", "colour:red price:>50", "variants.size:L colour:red", "NOT size:M id:*"):
        assert passing(store, "variants", text) == ["shirt"]
    for text in ("size:M colour:red", "size:L price:<50", "NOT brand:acme", "NOT id:*"):
        assert passing(store, "variants", text) == []


def test_set_fields_replaces_what_filters_see(store):
    fill(store, "patched", {"a": {"colour": "red"}, "b": {"price": 5}})
    store.set_fields("patched", "a", {"net weight": 2})
    assert passing(store, "patched", "colour:red") == []
    assert passing(store, "patched", '"net weight":<3') == ["a"]
    assert sorted(store.field_names("patched", 9)) == ['"net weight"', "price"]
    assert [head.item for head in store.heads("patched", parse("price:5"), 9, ["a", "b", "absent"])] == ["b"]
    store.replace("patched", ["a"], [])
    assert store.field_names("patched", 9) == ["price"]


def test_columns_beyond_the_indexed_ones_are_filtered_too(store):
    fill(store, "wide", {str(id): {f"n{n}": id for n in range(COLUMN_INDEXES + 1)} for id in (1, 2)})
    assert passing(store, "wide", f"n{COLUMN_INDEXES}:>1") == ["2"]


def test_a_long_text_does_not_swell_the_payload():
    assert len(str(payload_of("a", {"description": "word " * 100_000}))) < 200
