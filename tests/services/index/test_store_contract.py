"""One suite for both adapters. The server adapter runs on qdrant-client's local mode, and on QDRANT_URL if set."""

import math
import os
import uuid
from dataclasses import replace

import numpy as np
import pytest
from qdrant_client import QdrantClient
from scipy.spatial.distance import cdist

from crosslens.tensors import Sparse
from crosslens_index.stores.contract import Match, Point, Space, point_id
from crosslens_index.stores.edge import EdgeStore
from crosslens_index.stores.server import ServerStore, connect

DENSE, OTHER, WORDS = Space("semantic.picture@1", 2), Space("semantic.text@1", 2), Space("words.bm25@1", None, idf=True)

pytestmark = pytest.mark.filterwarnings("ignore:.*[lL]ocal (Qdrant|mode)")


@pytest.fixture(params=["edge", "local mode", "server"])
def open_store(request, tmp_path):
    if request.param == "edge":
        return lambda: EdgeStore(tmp_path)
    if request.param == "local mode":
        return lambda: ServerStore(QdrantClient(path=str(tmp_path)))
    if "QDRANT_URL" not in os.environ:
        pytest.skip("set QDRANT_URL to run this on a Qdrant server")
    return lambda: connect(os.environ["QDRANT_URL"], os.environ.get("QDRANT_API_KEY"))


@pytest.fixture
def shop():
    return uuid.uuid4().hex


@pytest.fixture
def store(open_store, shop):
    opened = open_store()
    opened.ensure(shop, [DENSE, OTHER, WORDS])
    yield opened
    opened.drop(shop)
    opened.close()


def dense(*values):
    return np.array(values, np.float32)


def terms(*indices):
    return Sparse(np.array(indices, np.uint32), np.ones(len(indices), np.float32))


def put(store, shop, item, *parts, space=DENSE):
    store.replace(shop, [item], [Point(item, n, n, {space.name: part}, {"price": 1}) for n, part in enumerate(parts)])


def test_nearest_gives_parts_by_dot_product(store, shop):
    put(store, shop, "a", dense(1, 0), dense(0, 1))
    put(store, shop, "b", dense(0.5, 0.5))
    assert store.nearest(shop, DENSE, dense(0, 1), 2) == [Match("a", 1, 1), Match("b", 0, 0.5)]
    assert store.nearest(shop, DENSE, dense(0, 1), 9, items=["b", "absent"]) == [Match("b", 0, 0.5)]


def test_replace_removes_leftover_parts_and_vectors(store, shop):
    put(store, shop, "a", dense(1, 0), dense(0, 1))
    put(store, shop, "b", dense(1, 0))
    put(store, shop, "a", dense(0, 1), space=OTHER)
    assert [match.item for match in store.nearest(shop, DENSE, dense(1, 1), 9)] == ["b"]
    put(store, shop, "a")
    assert store.nearest(shop, OTHER, dense(1, 1), 9) == []


def test_set_fields_keeps_vectors_and_revives_nothing(store, shop):
    put(store, shop, "a", dense(1, 0))
    store.set_fields(shop, "a", {"price": 2})
    store.set_fields(shop, "absent", {"price": 2})
    assert store.nearest(shop, DENSE, dense(1, 0), 9) == [Match("a", 0, 1)]


def test_idf_counts_only_the_points_that_are_left(store, shop):
    for item, indices in {"a": (1, 2**32 - 1), "b": (1,), "c": (1,), "d": (2**32 - 1,)}.items():
        put(store, shop, item, terms(*indices), space=WORDS)
    put(store, shop, "d")
    [match] = store.nearest(shop, WORDS, terms(2**32 - 1), 9, items=["a"])
    assert match.score == pytest.approx(math.log(1 + (3 - 1 + 0.5) / (1 + 0.5)), rel=1e-4)


def test_sample_is_the_lowest_ids_that_have_the_vector(store, shop):
    for n in range(12):
        put(store, shop, str(n), dense(n, 0), space=DENSE if n % 2 else OTHER)
    lowest = sorted(range(1, 12, 2), key=lambda n: point_id(str(n), 0))[:3]
    sample = store.sample(shop, DENSE, 3)
    assert sample == [point_id(str(n), 0) for n in lowest]


def test_dense_vectors_leaves_out_points_without_one(store, shop):
    put(store, shop, "a", dense(0.25, 1))
    put(store, shop, "b", dense(1, 0), space=OTHER)
    found = store.dense_vectors(shop, DENSE, [point_id(item, 0) for item in ("a", "b", "absent")])
    assert [(item, vector.tolist()) for item, vector in found] == [("a", [0.25, 1])]


def test_what_does_not_exist_finds_nothing(store, shop):
    assert store.nearest("absent", DENSE, dense(1, 0), 9) == store.sample(shop, Space("vlad@1", 2), 9) == []
    put(store, shop, "a", dense(1, 0))
    store.drop(shop)
    assert store.nearest(shop, DENSE, dense(1, 0), 9) == []


def test_flushed_points_and_a_space_added_later_are_there_after_reopening(open_store, shop):
    first = open_store()
    first.ensure(shop, [WORDS])
    put(first, shop, "old", terms(1), space=WORDS)
    first.ensure(shop, [WORDS, DENSE])
    put(first, shop, "new", dense(1, 0))
    first.flush(shop)
    first.close()
    second = open_store()
    assert second.nearest(shop, DENSE, dense(1, 0), 9) == [Match("new", 0, 1)]
    assert [match.item for match in second.nearest(shop, WORDS, terms(1), 9)] == ["old"]
    second.drop(shop)
    second.close()


def test_points_are_read_back_whole(store, shop):
    put(store, shop, "long", *(dense(n, 1) for n in range(600)))
    put(store, shop, "words", terms(7), space=WORDS)
    found = {point.part: point for point in store.points(shop, ["long"])}
    assert (len(found), found[599].piece, found[599].vectors[DENSE.name].tolist()) == (600, 599, [599, 1])
    assert store.points(shop, ["words"])[0].vectors[WORDS.name].indices.tolist() == [7]
    assert set(store.items(shop)) == {"long", "words"}
    assert list(store.items("absent")) == []


def test_matches_come_with_their_details(store, shop):
    detailed = Space(DENSE.name, 2, details=WORDS.name)
    store.replace(shop, ["a"], [Point("a", 0, 0, {DENSE.name: dense(1, 0), WORDS.name: terms(7)}, {})])
    put(store, shop, "b", dense(0.5, 0))
    assert [match.details for match in store.nearest(shop, detailed, dense(1, 0), 9)] == [{7: 1}, None]


@pytest.mark.parametrize("p", [1, 1.2, 2, 3, 16])
def test_a_norm_scores_by_minus_the_distance(store, shop, p):
    space = Space("my-signal.picture@12", 8, norm=p)
    query, *vectors = np.random.default_rng(0).normal(scale=300, size=(41, 8)).astype(np.float16).astype(np.float32)
    store.ensure(shop, [space])
    put(store, shop, "a", *vectors, space=space)
    expected = -cdist([query], vectors, "minkowski", p=p)[0]
    found = store.nearest(shop, replace(space, dimensions=1), query, 5)
    assert [match.piece for match in found] == np.argsort(-expected)[:5].tolist()
    assert [match.score for match in found] == pytest.approx(np.sort(expected)[::-1][:5], rel=1e-3)
    assert space.scores(np.array(vectors), query) == pytest.approx(expected)


def test_any_norm_is_exact_among_given_items(store, shop):
    space = Space("far", 2, norm=16)
    store.ensure(shop, [space])
    put(store, shop, "a", *[dense(1.25, 0)] * 260, dense(1, 1), space=space)
    assert [match.piece for match in store.nearest(shop, space, dense(0, 0), 1, items=["a"])] == [260]
    assert store.nearest(shop, space, dense(0, 0), 1, items=["absent"]) == []


@pytest.mark.parametrize("quantisation", ["int8", "binary", "product"])
def test_a_quantised_space_gives_exact_scores(store, shop, quantisation):
    space = Space("small", 4, quantisation=quantisation)
    store.ensure(shop, [space])
    put(store, shop, "a", dense(1, 0, -1, 0), dense(0.5, 0.25, 0, 0), space=space)
    assert store.nearest(shop, space, dense(1, 1, 1, 1), 1) == [Match("a", 1, 0.75)]


def test_a_dropped_space_stays_gone_and_comes_back_empty(open_store, shop):
    first = open_store()
    first.ensure(shop, [DENSE, OTHER, WORDS])
    vectors = {DENSE.name: dense(1, 0), OTHER.name: dense(0, 1), WORDS.name: terms(1)}
    first.replace(shop, ["a"], [Point("a", 0, 0, vectors, {})])
    for name in (DENSE.name, DENSE.name, WORDS.name):
        first.drop_space(shop, name)
    first.drop_space("absent", DENSE.name)
    assert first.nearest(shop, DENSE, dense(1, 0), 9) == first.nearest(shop, WORDS, terms(1), 9) == []
    first.close()
    second = open_store()
    assert (second.spaces(shop), second.spaces("absent")) == ({OTHER.name}, set())
    assert list(second.points(shop, ["a"])[0].vectors) == [OTHER.name]
    longer = replace(DENSE, dimensions=3)
    second.ensure(shop, [longer])
    assert second.nearest(shop, longer, dense(1, 0, 0), 9) == []
    second.drop(shop)
    second.close()


def test_a_collection_needs_no_spaces_and_a_point_no_vectors(open_store, shop):
    first = open_store()
    first.ensure(shop, [])
    first.replace(shop, ["a"], [Point("a", 0, 0, {}, {"price": 1})])
    first.flush(shop)
    first.close()
    second, long = open_store(), Space("long", 32_768)
    assert (second.spaces(shop), list(second.items(shop))) == (set(), ["a"])
    second.ensure(shop, [long])
    put(second, shop, "b", np.full(32_768, 1 / 256, np.float32), space=long)
    assert second.nearest(shop, long, np.ones(32_768, np.float32), 9) == [Match("b", 0, 128)]
    second.drop(shop)
    second.close()
