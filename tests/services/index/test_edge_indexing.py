import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import count

import numpy as np
import psutil
import pytest

from crosslens.filters import parse
from crosslens.tensors import Sparse
from crosslens_index.best_parts import best_parts
from crosslens_index.stores import edge, edge_optimizer, edge_shard
from crosslens_index.stores.contract import Point, Space
from crosslens_index.stores.edge import EdgeStore
from crosslens_index.stores.edge_indexer import Schedule
from tests.product import ROOT, eventually

DENSE, WORDS, LATER = Space("dense", 16), Space("words", None, idf=True), Space("later", 16)
VECTORS = np.random.default_rng(0).normal(size=(1000, 16)).astype(np.float32)
VECTORS /= np.linalg.norm(VECTORS, axis=1, keepdims=True)
SOON = Schedule(points=100, quiet_seconds=0.1)


def word(n):
    return Sparse(np.array([n], np.uint32), np.ones(1, np.float32))


def put(store, numbers, space=DENSE):
    store.ensure("shop", [space, WORDS])
    points = [Point(str(n), 0, 0, {space.name: VECTORS[n], WORDS.name: word(n)}, {"n": n}) for n in numbers]
    store.replace("shop", [point.item for point in points], points)
    store.flush("shop")


def indexed(folder):
    """The size of the shard at its last build, once nothing is left beside it."""
    note = folder / "shop" / edge_shard.INDEXED_POINTS
    return note.exists() and len(list(folder.iterdir())) == 1 and int(note.read_text())


def builders(folder):
    return [p for p in psutil.process_iter(["cmdline"]) if any(f"{folder}/shop-" in a for a in p.info["cmdline"] or ())]


def best(store, space, query, filter=""):
    return [match.item for match in store.nearest("shop", space, query, 1, filter=parse(filter))]


@pytest.fixture
def store(tmp_path):
    opened = EdgeStore(tmp_path, SOON)
    yield opened
    opened.close()


def during_the_first_build(monkeypatch, write):
    start, writes = edge_optimizer.start, [write]

    def write_and_start(*arguments):
        while writes:
            writes.pop()()
        return start(*arguments)

    monkeypatch.setattr(edge_optimizer, "start", write_and_start)


def test_writes_made_during_a_build_are_kept(store, tmp_path, monkeypatch):
    def write():
        put(store, [500])
        store.replace("shop", ["1"], [])
        store.set_fields("shop", "2", {"colour": "red", "weight": 3})

    during_the_first_build(monkeypatch, write)
    put(store, range(200))
    assert eventually(lambda: indexed(tmp_path)) == 200
    assert any(tmp_path.glob("shop/segments/*/vector_index-dense/graph.bin"))
    store.close()
    assert sorted(map(int, store.items("shop"))) == [0, *range(2, 200), 500]
    assert best(store, DENSE, VECTORS[500]) == best(store, WORDS, word(500)) == ["500"]
    assert best(store, DENSE, VECTORS[7]) == best(store, WORDS, word(7)) == ["7"]
    assert sorted(edge_shard.spaces_in(tmp_path / "shop"), key=str) == [DENSE, WORDS]
    assert best(store, DENSE, VECTORS[7], "colour:red weight:<4") == ["2"]


def test_an_indexed_shard_takes_new_spaces_and_is_built_again_as_it_grows(store, tmp_path, monkeypatch):
    monkeypatch.setattr(edge_shard, "_QUICKLY_INDEXED", 0)
    put(store, range(200))
    eventually(lambda: indexed(tmp_path))
    during_the_first_build(monkeypatch, lambda: put(store, [500], LATER))
    put(store, range(150, 400))
    store.set_fields("shop", "3", {"weight": 3})
    eventually(lambda: indexed(tmp_path) == 401)
    assert best(store, LATER, VECTORS[0]) == ["500"]
    assert best(store, DENSE, VECTORS[399]) == ["399"]
    assert best(store, DENSE, VECTORS[0], "weight:>2") == ["3"]
    assert len(list(store.items("shop"))) == 401


def test_dropping_stops_the_build_and_leaves_nothing(store, tmp_path):
    put(store, range(200))
    eventually(lambda: builders(tmp_path))
    store.drop("shop")
    assert (builders(tmp_path), list(tmp_path.iterdir())) == ([], [])


def test_a_nearly_full_disk_means_no_build(store, tmp_path, monkeypatch, caplog):
    usage = shutil.disk_usage(tmp_path)._replace(free=1 << 20)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    put(store, range(200))
    eventually(lambda: "MB of free disk" in caplog.text)
    assert [path.name for path in tmp_path.iterdir()] == ["shop"]
    assert best(store, DENSE, VECTORS[7]) == ["7"]


CRASH = """
import sys
from pathlib import Path
from tests.services.index.test_edge_indexing import *

folder, moment = Path(sys.argv[1]), sys.argv[2]
store = EdgeStore(folder, SOON)
during_the_first_build(pytest.MonkeyPatch(), lambda: put(store, [500]))

def die(event, arguments):
    path = str(arguments[0]) if event == moment.split()[0] else ""
    if path.endswith(moment.split()[1]) and not path.endswith("shop.draft"):
        psutil.Process().kill()

sys.addaudithook(die)
put(store, range(200))
eventually(lambda: moment == "while building" and len(builders(folder)) == 2)
psutil.Process().kill()
"""


@pytest.mark.parametrize("moment", ["while building", "os.rename shop", "os.rename .draft", "shutil.rmtree .old"])
def test_being_killed_loses_no_flushed_write_and_leaves_no_process(tmp_path, moment):
    assert subprocess.run([sys.executable, "-c", CRASH, tmp_path, moment], cwd=ROOT).returncode not in (0, 1)
    eventually(lambda: not builders(tmp_path))
    assert len(list(tmp_path.iterdir())) == 2
    store = EdgeStore(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["shop"]
    assert sorted(map(int, store.items("shop"))) == [*range(200), 500]
    store.close()


def test_an_item_with_many_parts_does_not_hide_the_others_scores(tmp_path):
    store, query = EdgeStore(tmp_path), VECTORS[0]
    put(store, [1, 2])
    store.replace("shop", ["book"], [Point("book", n, n, {"dense": query * (1 + (n == 77))}, {}) for n in range(2000)])
    found = best_parts(store, "shop", DENSE, query, ["1", "2", "book", "absent"])
    assert (found[0].piece, sorted(match.item for match in found)) == (77, ["1", "2", "book"])
    store.close()


def test_a_space_dropped_during_a_build_does_not_come_back(store, tmp_path, monkeypatch):
    def renew():
        store.drop_space("shop", DENSE.name)
        put(store, [500])

    during_the_first_build(monkeypatch, renew)
    put(store, range(200))
    eventually(lambda: indexed(tmp_path))
    assert best(store, DENSE, VECTORS[7]) == ["500"]
    store.drop_space("shop", DENSE.name)
    store.close()
    assert store.spaces("shop") == {WORDS.name}
    assert not any(tmp_path.glob("shop/segments/*/*-dense"))


def test_a_shard_without_spaces_is_built(store, tmp_path):
    store.ensure("shop", [])
    store.replace("shop", ["a"], [Point("a", n, n, {}, {}) for n in range(200)])
    assert eventually(lambda: indexed(tmp_path)) == 200


def test_a_build_after_reopening_makes_codes_of_the_promised_size(tmp_path):
    # Qdrant keeps four bytes of its own beside each vector's int8 codes.
    sizes = {"int8": 128 + 4, "binary": 128 // 8, "product": 128 // 4}
    spaces = [*(Space(name, 128, quantisation=name) for name in sizes), Space("manhattan", 128, norm=1)]
    vectors = np.random.default_rng(0).choice(np.float32([-1, 1]), (320, 128))
    points = [Point("a", n, n, {space.name: each for space in spaces}, {}) for n, each in enumerate(vectors)]
    store = EdgeStore(tmp_path)
    store.ensure("shop", spaces)
    store.replace("shop", ["a"], points[:300])
    store.close()
    store = EdgeStore(tmp_path, SOON)
    store.spaces("shop")
    eventually(lambda: indexed(tmp_path))
    store.close()
    for name, size in sizes.items():
        assert sum(path.stat().st_size for path in tmp_path.rglob(f"*-{name}/quantized.data")) == 300 * size
    store.replace("shop", ["b"], [replace(point, item="b") for point in points[300:]])
    for space in spaces:
        for n in (7, 310):
            found = store.nearest("shop", space, vectors[n], 3)
            assert found[0].piece == n
            assert [match.score for match in found] == sorted(space.scores(vectors, vectors[n]))[:-4:-1]
    store.close()


def test_long_vectors_get_int8_codes_and_exact_scores(store, tmp_path):
    space, vectors = Space("long", 256), np.random.default_rng(0).choice(np.float32([-1, 0.25, 1]), (200, 256))
    store.ensure("shop", [space])
    store.replace("shop", ["a"], [Point("a", n, n, {space.name: each}, {}) for n, each in enumerate(vectors)])
    eventually(lambda: indexed(tmp_path))
    assert any(tmp_path.rglob("*-long/quantized.data"))
    found = store.nearest("shop", space, vectors[7], 3)
    assert [match.score for match in found] == sorted(vectors @ vectors[7])[:-4:-1]


def test_writes_that_never_pause_do_not_put_off_a_build_and_are_all_kept(tmp_path):
    store, rounds = EdgeStore(tmp_path, replace(SOON, trickle=-1, patience_seconds=0.3)), count()

    def write_again():
        turn = next(rounds)
        points = [Point(str(n), 0, turn, {DENSE.name: VECTORS[n]}, {}) for n in range(700)]
        store.replace("shop", [*(point.item for point in points), f"only {turn - 1}"], points)
        store.replace("shop", [f"only {turn}"], [Point(f"only {turn}", 0, turn, {}, {})])
        return (tmp_path / "shop" / edge_shard.INDEXED_POINTS).exists()

    store.ensure("shop", [DENSE])
    eventually(write_again)
    assert [head.piece for head in store.heads("shop", parse(""), 1000)] == [next(rounds) - 1] * 701
    store.close()


def test_a_flush_that_was_cut_short_does_not_make_later_writes_look_old(tmp_path):
    store = EdgeStore(tmp_path)
    put(store, [1])
    [state] = tmp_path.glob("shop/segments/*/segment.json")
    early = state.read_bytes()
    for price in range(20):
        store.set_fields("shop", "1", {"price": price})
    store.close()
    state.write_bytes(early)  # Edge writes it last.
    store.set_fields("shop", "1", {"price": 99})
    assert best(store, DENSE, VECTORS[1], "price:99") == ["1"]
    store.close()


def test_deleted_points_bring_a_build_after_which_a_large_shards_idf_leaves_them_out(store, tmp_path, monkeypatch):
    monkeypatch.setattr(edge, "EXACT_IDF_POINTS", 0)
    put(store, range(400))
    eventually(lambda: indexed(tmp_path))
    store.replace("shop", [str(n) for n in range(200, 400)], [])
    eventually(lambda: indexed(tmp_path) == 200)
    [match] = store.nearest("shop", WORDS, word(7), 9)
    assert match.score == pytest.approx(np.log(1 + 199.5 / 1.5), rel=1e-4)
