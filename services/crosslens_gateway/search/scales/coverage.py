"""Word scores, by how much of the query an item covers."""

from collections.abc import Sequence

import numpy as np

from crosslens_gateway.search.scales import Evidence, Scaled

_BM25_SHARE = 0.25


class Coverage:
    """The squared share of the query's terms that an item has, shaded by its BM25 against the best candidate's.

    A title with every word asked for is strong evidence. One with half of them is weak, and squaring keeps it
    from outvoting the picture. BM25 orders the items of equal coverage.
    """

    def __call__(self, model: str, evidence: Sequence[Evidence]) -> Scaled:
        scores = {each.stored.name: np.where(np.isnan(each.scores), np.float32(0), each.scores) for each in evidence}
        bm25, share = scores["bm25"], scores["presence"]
        shade = 1 - _BM25_SHARE * (1 - bm25 / (bm25.max() or 1))
        return Scaled(share**2 * shade, bm25, evidence[0].pieces)
