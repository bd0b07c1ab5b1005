import numpy as np
import pytest

from crosslens.tensors import Sparse
from crosslens_encoding.encoders.bm25 import Bm25
from crosslens_encoding.encoders.presence import Presence

COUNTS = Sparse(np.array([7, 9], np.uint32), np.array([1, 7], np.float32))


def test_bm25_saturates_frequencies_by_the_formula():
    damping = 1.2 * (0.25 + 0.75 * 8 / 16)
    assert Bm25().transform(COUNTS).values == pytest.approx([2.2 / (1 + damping), 7 * 2.2 / (7 + damping)])


def test_presence_scores_the_share_of_the_query_that_is_matched():
    query = Presence().transform_query(Sparse(np.array([7, 9, 1, 2], np.uint32), np.array([3, 1, 1, 1], np.float32)))
    assert query.values[:2] @ Presence().transform(COUNTS).values == 0.5
