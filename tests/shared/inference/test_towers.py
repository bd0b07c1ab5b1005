from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from crosslens.inference.siglip import reference
from crosslens.inference.siglip.installation import install
from crosslens.inference.siglip.tokens import TokenTable


def test_non_square_pictures_agree_with_transformers(image_tower, reference_pixels):
    vectors = image_tower.embed(reference_pixels)
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert (vectors * reference.vectors("image")).sum(axis=1).min() > 0.99


def test_long_upper_case_and_non_english_texts_agree_with_transformers(text_tower):
    assert (text_tower.embed(reference.TEXTS) * reference.vectors("text")).sum(axis=1).min() > 0.99


def test_token_ids_equal_those_of_transformers(default_model):
    table = TokenTable(install(default_model).weights)
    assert [table.ids(text) for text in reference.TEXTS] == np.load(reference.VECTORS)["ids"].tolist()


def test_words_find_their_picture(image_tower, text_tower, reference_pixels):
    texts = text_tower.embed(["an astronaut", "un chat", "A CUP OF COFFEE", "eine Rakete"])
    assert (texts @ image_tower.embed(reference_pixels).T).argmax(axis=1).tolist() == [0, 1, 2, 3]


def test_no_input_gives_no_rows(image_tower, text_tower):
    assert image_tower.embed([]).shape == text_tower.embed([]).shape == (0, 768)


@pytest.mark.parametrize("text", ["", " ", "\0", "lone \ud800 surrogate", "x" * 5_000_000], ids=range(5))
def test_odd_text_gives_a_unit_vector(text_tower, text):
    assert np.linalg.norm(text_tower.embed([text])) == pytest.approx(1, abs=1e-5)


def test_concurrent_calls_each_get_their_own_vector(image_tower, text_tower, reference_pixels):
    for tower, inputs in [(image_tower, reference_pixels * 3), (text_tower, reference.TEXTS * 3)]:
        with ThreadPoolExecutor(6) as pool:
            together = np.concatenate(list(pool.map(tower.embed, ([value] for value in inputs))))
        np.testing.assert_allclose(together, tower.embed(inputs), atol=1e-5)


def test_query_does_not_wait_for_a_long_call(text_tower):
    with ThreadPoolExecutor(1) as pool:
        long_call = pool.submit(text_tower.embed, ["a title"] * 100)
        for _ in range(3):
            text_tower.embed(["a query"])
        assert not long_call.done()
