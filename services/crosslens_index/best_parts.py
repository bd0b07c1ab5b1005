"""Each item's best part. Qdrant Edge cannot group, and one item's parts may crowd out all the others'."""

from collections.abc import Iterable

from crosslens.tensors import Array
from crosslens_index.stores.contract import Match, Space, VectorStore

_PARTS_PER_ITEM = 4
_SPARE_PARTS = 512


def best_parts(store: VectorStore, collection: str, space: Space, query: Array, items: Iterable[str]) -> list[Match]:
    """Best first. Each round fetches a bounded number of parts, of the items that are still unseen."""
    unseen, best = set(items), []
    while unseen:
        limit = _PARTS_PER_ITEM * len(unseen) + _SPARE_PARTS
        matches = store.nearest(collection, space, query, limit, unseen)
        for match in matches:
            if match.item in unseen:
                unseen.remove(match.item)
                best.append(match)
        if len(matches) < limit:
            break
    return best
