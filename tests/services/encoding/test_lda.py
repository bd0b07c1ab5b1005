import zlib
from collections import Counter

import numpy as np
import pytest

from crosslens.errors import TooLittleDataError
from crosslens.methods.steps import parse_step
from crosslens.tensors import Sparse
from crosslens.training import archives
from crosslens_encoding.encoders.chain import Chain
from crosslens_encoding.encoders.text.lda import Lda

THEMES = [["shirt", "collar", "sleeve", "cotton"], ["café", "bean", "roast", "cup"], ["watch", "dial", "strap", "hand"]]


def counts(words):
    found = Counter(words)
    indices = np.array([zlib.crc32(word.encode()) for word in found], np.uint32)
    return Sparse(indices, np.array(list(found.values()), np.float32), list(found))


def texts():
    random = np.random.default_rng(0)
    return [counts(random.choice(THEMES[theme], 8).tolist()) for theme in [0] * 50 + [1] * 30 + [2] * 20]


def fitted(sample, topics=3):
    (lda := Lda(topics)).fit(sample)
    return lda


@pytest.fixture(scope="module")
def lda():
    """As a search gets it: from what was stored."""
    trained, loaded = Chain([parse_step("lda:3")]), Chain([parse_step("lda:3")])
    trained.fit(texts())
    archives.load(loaded.encoders, archives.save(trained.encoders), "topics", "")
    return loaded.encoders[0]


def test_topics_are_the_themes_in_the_order_of_the_dimensions(lda):
    shares, words = zip(*lda.topics(4), strict=True)
    assert [set(each) for each in words] == [set(theme) for theme in THEMES]
    assert shares == pytest.approx([0.5, 0.3, 0.2], abs=0.03)
    assert [lda.transform(counts(theme)).argmax() for theme in THEMES] == [0, 1, 2]


def test_mixture_agrees_with_gensim(lda):
    """The values are gensim 4.4's `LdaModel.inference` with these topics and alpha 1/3. It has no wheels for 3.14."""
    text = ["shirt", "shirt", "collar", "bean", "dial", "dial", "dial", "strap"]
    assert lda.transform(counts(text)) == pytest.approx([0.3700, 0.1476, 0.4823], abs=0.002)


def test_unknown_words_count_for_nothing(lda):
    assert lda.transform(counts([])).tolist() == lda.transform(counts(["zebra"])).tolist() == [0, 0, 0]
    assert np.array_equal(lda.transform(counts(["cup", "zebra"])), lda.transform(counts(["cup"])))


def test_training_gives_the_same_result_each_time(lda):
    assert np.array_equal(fitted(texts()).learned["weights"], lda.learned["weights"])


def test_visual_words_are_spelt_by_number():
    sample = [Sparse(np.array(pair, np.uint32), np.full(2, 5, np.float32)) for pair in [(0, 7), (3, 12)] * 10]
    assert sorted(sorted(words) for _, words in fitted(sample, 2).topics(2)) == [["0", "7"], ["12", "3"]]


@pytest.mark.parametrize("sample", [[], texts()[:5], [counts([])] * 50, [counts([str(n)]) for n in range(50)]])
def test_too_few_texts_or_shared_words_are_refused(sample):
    with pytest.raises(TooLittleDataError, match="at least 6 texts that share at least 3 words"):
        fitted(sample)
