import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosslens.errors import TooLittleDataError
from crosslens.inference.models import DEFAULT_MODEL, find_model
from crosslens.inference.towers import load_text_tower
from crosslens.norms import unit_length
from crosslens_ranking.taggers import Items
from crosslens_ranking.taggers.clusters import Clusters
from crosslens_ranking.taggers.subjects import known_vectors

PICTURE = "semantic.picture@1"
NO_TEXTS = np.zeros((0, 0), np.float32)


def blobs(groups, width=64):
    random = np.random.default_rng(0)
    centres = random.normal(size=(max(groups) + 1, width))
    return (5 + centres[groups] + random.normal(0, 0.3, (len(groups), width))).astype(np.float32)


def names(count, views, words=None, texts=NO_TEXTS):
    """Each item's cluster, from a new instance that is given what another learnt by way of a file."""
    nothing = [[]] * len(words or next(iter(views.values())))
    items = Items(views, words or nothing, nothing)
    tagger, restored, file = Clusters(count), Clusters(count), io.BytesIO()
    tagger.fit(items, texts)
    np.savez(file, **tagger.learned)
    restored.learned = dict(np.load(io.BytesIO(file.getvalue()), allow_pickle=False))
    guesses = restored.predict(items)
    assert all(len(row) <= 1 and all(0 <= guess.confidence <= 1 for guess in row) for row in guesses)
    return [row[0].value if row else None for row in guesses]


@pytest.mark.parametrize("width", [8, 16384])
def test_groups_are_found_and_numbered_by_size_when_nothing_names_them(width):
    groups = [0] * 5 + [1] * 20 + [2] * 10
    views = {"vlad.picture@1": blobs(groups, width), "empty.picture@1": np.zeros((35, 16), np.float32)}
    assert names(3, views) == ["group 3"] * 5 + ["group 1"] * 20 + ["group 2"] * 10


def test_pictures_and_words_both_part_the_items():
    words = [["acme", "wool", "hat"]] * 12 + [["acme", "oak", "table"]] * 6
    found = names(3, {PICTURE: blobs([0] * 7 + [1] * 11)}, words)
    assert found == ["wool hat"] * 7 + ["wool hat 2"] * 5 + ["oak table"] * 6


def test_words_alone_are_enough_and_an_item_with_nothing_has_no_cluster():
    words = [["wool", "hat"]] * 3 + [["oak", "table"]] * 3 + [[]]
    assert names(2, {}, words) == ["wool hat"] * 3 + ["oak table"] * 3 + [None]


def test_file_names_neither_part_nor_name_the_items():
    words = [[("img", "dsc")[n % 2], f"{n // 2:04}"] for n in range(20)]
    views = {PICTURE: blobs([0] * 12 + [1] * 8), "semantic.text@1": blobs([0, 1] * 10)}
    assert names(2, views, words) == ["group 1"] * 12 + ["group 2"] * 8


def test_clusters_without_words_are_named_for_the_nearest_subjects():
    prompts = list(Clusters().texts())
    texts = unit_length(np.random.default_rng(0).normal(size=(len(prompts), 256)))
    dogs, beaches, snow, buses = (texts[prompts.index(word)] for word in ("dogs", "beaches", "snow", "buses"))
    rows = unit_length(np.array([3 * dogs + beaches] * 5 + [3 * dogs + snow] * 4 + [buses] * 3))
    assert names(3, {PICTURE: rows}, texts=texts) == ["dogs"] * 5 + ["dogs, snow"] * 4 + ["buses"] * 3


def test_fewer_items_than_clusters_are_refused():
    with pytest.raises(TooLittleDataError, match=r"at least 5 items .* has 3"):
        names(5, {PICTURE: blobs([0, 1, 2])})


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 3), min_size=6, max_size=15), st.integers(1, 6))
def test_duplicates_share_a_cluster_and_fits_repeat(picks, count):
    views = {PICTURE: blobs([0, 1, 2, 3])[picks]}
    found = names(count, views)
    assert found == names(count, views)
    assert len(set(zip(picks, found, strict=True))) == len(set(picks))
    assert len(set(found)) == min(count, len(set(picks)))


def test_stored_vectors_of_the_subjects_are_the_default_models():
    known = known_vectors(DEFAULT_MODEL)
    assert list(known) == Clusters().texts() and known_vectors("another/model") == {}
    some = list(known)[::90]
    cosines = (load_text_tower(find_model(DEFAULT_MODEL)).embed(some) * [known[text] for text in some]).sum(axis=1)
    assert cosines.min() > 0.99
