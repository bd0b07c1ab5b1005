from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from crosslens_encoding.thesaurus.means import looks
from crosslens_encoding.thesaurus.samples import Learnt
from crosslens_encoding.thesaurus.visual_terms import Term, VisualTerms
from crosslens_encoding.thesaurus.weights import Distributions, reweight

TOPS = {"red": (220, 30, 30), "scarlet": (215, 45, 30), "green": (30, 200, 30), "blue": (30, 30, 220)}
BOTTOMS = {"dark": (20, 20, 20), "pale": (235, 235, 235), "gold": (225, 160, 30)}
WORDS = [*TOPS, *BOTTOMS, "sale", "shop", "rare"]


def histogram(pixels):
    counts = np.histogramdd(pixels.clip(0, 255), bins=4, range=[(0, 256)] * 3)[0].ravel()
    return np.sqrt(counts / counts.sum()).astype(np.float32)


@pytest.fixture(scope="module")
def shop():
    """Colour histograms of pictures with a small top and a large bottom, each one's words, and what they teach."""
    random, vectors, titles = np.random.default_rng(0), [], []
    for number, (top, bottom, _) in enumerate(product(TOPS, BOTTOMS, range(30))):
        pixels = np.repeat([TOPS[top], BOTTOMS[bottom]], [120, 280], axis=0)
        vectors.append(histogram(pixels + random.normal(0, 25, pixels.shape)))
        titles.append({top, bottom, "shop", *["sale"] * (number % 3 == 0), *["rare"] * (number < 4)})
    terms = {n: Term(word, np.flatnonzero([word in title for title in titles])) for n, word in enumerate(WORDS)}
    return np.array(vectors), titles, VisualTerms(np.array(vectors), terms)


@given(arrays(np.float32, (12, 3), elements=st.integers(0, 4)), st.sets(st.integers(0, 11), min_size=1, max_size=11))
def test_statistic_is_the_widest_gap_between_the_distribution_functions_even_with_ties(vectors, having):
    rows = np.array(sorted(having))
    positive, negative = vectors[rows], np.delete(vectors, rows, axis=0)
    gaps = [abs((positive <= x).mean(axis=0) - (negative <= x).mean(axis=0)) for x in range(5)]
    assert Distributions(vectors).kolmogorov_smirnov(rows) == pytest.approx(np.max(gaps, axis=0), abs=1e-5)


def test_only_the_dimension_that_sets_a_term_apart_weighs_much():
    vectors = np.random.default_rng(0).normal(size=(500, 20)).astype(np.float32)
    vectors[:100, 7] += 3
    weights = Distributions(vectors).weights(np.arange(100))
    assert weights[7] > 0.7
    assert np.delete(weights, 7).max() < 0.1


def test_asked_terms_count_nine_times_the_seeds_own():
    first, second = np.eye(2, dtype=np.float32)
    query = reweight(first + second, np.zeros(2, np.float32), [first], [second])
    assert query[0] / query[1] == pytest.approx(9)
    assert np.linalg.norm(query) == pytest.approx(2**0.5)


def test_reweighted_histograms_find_more_of_the_asked_colour(shop):
    vectors, titles, terms = shop
    green = np.array(["green" in title for title in titles])
    seeds = vectors[green]
    reweighted = np.array([terms.reweight(seed, [WORDS.index("green")], []) for seed in seeds])
    before, after = (green[np.argsort(-queries @ vectors.T)[:, :60]].mean() for queries in (seeds, reweighted))
    assert after > before + 0.2


@pytest.mark.parametrize("asked", [[], [WORDS.index("rare")], [WORDS.index("shop")], [99]])
def test_term_that_says_nothing_changes_nothing_and_is_like_nothing(shop, asked):
    vectors, _, terms = shop
    assert np.array_equal(terms.reweight(vectors[0], asked, []), vectors[0])
    assert terms.related(asked, 10) == []


def test_terms_of_the_same_look_are_related_and_filler_is_not(shop):
    related = shop[2].related([WORDS.index("red")], 10)
    assert related[0][0] == "scarlet"
    assert 0.5 < related[0][1] <= 1
    assert not {"red", "green", "blue", "sale", "shop"} & dict(related).keys()


def test_words_given_at_random_seldom_have_a_look(shop):
    vectors, random = shop[0], np.random.default_rng(0)
    filler = [random.choice(len(vectors), size, replace=False) for size in range(5, 305)]
    assert looks(vectors, filler).any(axis=1).mean() < 0.05


@pytest.mark.parametrize(
    ("size", "generation", "wanted", "age", "serves"),
    [
        (3000, 1, [7], 999, True),
        (3000, 2, [7], 10, True),
        (3000, 2, [8], 10, True),
        (3000, 2, [7], 61, False),
        (1000, 2, [7], 10, True),
        (1000, 2, [8], 10, False),
        (100, 2, [7], 0, False),
    ],
)
def test_when_a_changed_collection_is_learnt_again(size, generation, wanted, age, serves):
    terms = VisualTerms(np.zeros((size, 2), np.float32), {7: Term("red", np.arange(9))})
    assert Learnt(terms, generation=1, when=0).serves(generation, wanted, age) is serves
