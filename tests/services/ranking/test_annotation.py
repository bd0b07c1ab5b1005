import io

import numpy as np
import pytest

from crosslens.errors import TooLittleDataError
from crosslens.norms import unit_length
from crosslens_ranking.taggers import Items, neighbours
from crosslens_ranking.taggers.neighbours import Neighbours
from crosslens_ranking.taggers.word_list import WordList

PICTURE, TEXT = "semantic.picture@1", "semantic.text@2"
NO_TEXTS = np.zeros((0, 0), np.float32)
WIDTH = 512
BLANK = np.zeros(WIDTH, np.float32)


def vector(*things):
    """Different things are nearly orthogonal."""
    return unit_length(sum(np.random.default_rng(list(thing.encode())).normal(size=WIDTH) for thing in things))


def items_of(views, words=None, values=None):
    views = {name: np.array(rows, np.float32) for name, rows in views.items()}
    nothing = [[]] * len(words or next(iter(views.values())))
    return Items(views, words or nothing, values or nothing)


def fitted(make, items):
    """A new instance, given what another learnt by way of a file."""
    tagger, restored, file = make(), make(), io.BytesIO()
    tagger.fit(items, np.array([vector(text) for text in tagger.texts()]))
    np.savez(file, **tagger.learned)
    restored.learned = dict(np.load(io.BytesIO(file.getvalue()), allow_pickle=False))
    return restored


def values_of(tagger, items):
    guesses = tagger.predict(items)
    assert all(0 <= guess.confidence <= 1 for row in guesses for guess in row)
    return [[guess.value for guess in row] for row in guesses]


def annotate(words, items):
    return values_of(fitted(lambda: WordList(words), items), items)


def test_item_gets_the_listed_words_that_apply_and_no_others():
    items = items_of({PICTURE: [vector("dog"), vector("dog", "dog", "boat"), vector("kiln"), BLANK]})
    assert annotate(["Dog", "boat", "cat"], items) == [["Dog"], ["Dog"], [], []]


def test_item_can_get_two_words():
    items = items_of({PICTURE: [vector("dog", "boat"), vector("kiln")]})
    assert sorted(annotate(["dog", "boat", "cat"], items)[0]) == ["boat", "dog"]


@pytest.mark.parametrize("count", [1, 20])
def test_lone_word_may_be_true_of_every_item(count):
    items = items_of({PICTURE: [vector("dog", str(n)) for n in range(count)]})
    assert annotate(["dog"], items) == [["dog"]] * count


def test_text_counts_only_for_an_item_without_a_picture():
    items = items_of({PICTURE: [vector("dog"), BLANK], TEXT: [vector("cat"), vector("cat")]})
    assert annotate(["dog", "cat"], items) == [["dog"], ["cat"]]


def test_item_that_says_a_phrase_has_it():
    words = [["old", "statue", "liberty"], ["liberty", "bell", "statue"], ["cafe"]]
    items = items_of({PICTURE: [vector("kiln")] * 3}, words)
    assert annotate(["Statue of Liberty", "Café"], items) == [["Statue of Liberty"], [], ["Café"]]


@pytest.mark.parametrize("views", [{"colour.picture@1": [vector("dog")]}, {PICTURE: [BLANK]}])
def test_word_list_needs_the_models_vectors(views):
    with pytest.raises(TooLittleDataError, match="semantic"):
        annotate(["dog"], items_of(views))


def keyworded():
    things = ["dog"] * 4 + ["boat"] * 4 + ["kiln"] * 4
    values = [["dog", "pet"]] * 3 + [["dog", "blurred"]] + [["bateau à voile"]] * 4 + [[]] * 4
    return items_of({PICTURE: [vector(thing, thing, str(n)) for n, thing in enumerate(things)]}, values=values)


def test_neighbours_lend_the_values_that_they_agree_on_to_like_items_only():
    new = items_of({PICTURE: [vector("dog"), vector("boat"), vector("kiln"), vector("moon"), BLANK]})
    assert values_of(fitted(Neighbours, keyworded()), new) == [["dog", "pet"], ["bateau à voile"], [], [], []]


def test_nearer_neighbour_outvotes_two_farther_ones():
    rows = [vector("dog", "rex"), vector("dog", "fido"), vector("dog", "spot"), *map(vector, "abcdefghij")]
    tagger = fitted(Neighbours, items_of({PICTURE: rows}, values=[["mine"], ["theirs"], ["theirs"], *[[]] * 10]))
    assert values_of(tagger, items_of({PICTURE: rows[:1]})) == [["mine"]]


def test_neighbours_are_found_by_words_alone():
    words = [["oak", "table"], ["oak", "table", "small"], ["wool", "hat"], ["wool", "hat", "red"]]
    items = items_of({}, words, [["furniture"], [], ["clothes"], []])
    assert values_of(fitted(Neighbours, items), items) == [["furniture"]] * 2 + [["clothes"]] * 2


def test_neighbours_keep_a_bounded_number_of_half_precision_rows(monkeypatch):
    monkeypatch.setattr(neighbours, "MOST_ROWS", 5)
    rows = fitted(Neighbours, keyworded()).learned["rows"]
    assert (len(rows), rows.dtype) == (5, np.float16)


def test_neighbours_need_a_labelled_item():
    with pytest.raises(TooLittleDataError, match="at least 1 item"):
        Neighbours().fit(items_of({PICTURE: [vector("dog")]}), NO_TEXTS)


@pytest.mark.parametrize("make", [Neighbours, lambda: WordList(["dog", "boat"])])
def test_guesses_do_not_depend_on_the_other_items(make):
    items = keyworded()
    tagger = fitted(make, items)
    alone = [values_of(tagger, items_of({PICTURE: [row]}))[0] for row in items.views[PICTURE]]
    assert alone == values_of(tagger, items)
    assert tagger.predict(Items({}, [], [])) == []
