"""The three orders that a search's list may have: by score, as stored, and by a field."""

from collections.abc import Sequence
from typing import NamedTuple

from crosslens import limits
from crosslens.internal.v1.points_pb2 import BrowseRequest, Probe, SummariseRequest
from crosslens.internal.v1.ranking_pb2 import RankRequest
from crosslens.wiring.rpc.peers import Peers
from crosslens_gateway.search.fusion import fuse
from crosslens_gateway.search.lists.lacking_words import settle
from crosslens_gateway.search.lists.ranked import Ranked
from crosslens_gateway.search.lists.second_passes import rescored
from crosslens_gateway.search.queries.checks import sort_order
from crosslens_gateway.search.queries.query import Query

FIRST_DEPTH = 100
_NEARLY_ALL = 0.95


class Stretch(NamedTuple):
    """The start of a list."""

    ranked: list[Ranked]
    whole: bool


def by_score(peers: Peers, query: Query, depth: int, included: Sequence[str] = ()) -> Stretch:
    """Every candidate. Below `depth`, items that no probe has brought yet may belong between them."""
    if not query.probes:
        return Stretch([], True)
    probes = [Probe(vector=p.stored.name, query=p.query, passive=p.role in ("against", "centre")) for p in query.probes]
    request = RankRequest(
        settings=query.whole_settings, probes=probes, depth=depth, selection=query.selection, included=included
    )
    candidates = peers.ranking.Rank(request)
    return Stretch(rescored(peers, query, fuse(query, candidates)), candidates.exhausted)


def as_stored(peers: Peers, query: Query, depth: int) -> Stretch:
    heads = peers.points.Browse(BrowseRequest(settings=query.settings, selection=query.selection, limit=depth))
    ranked = [Ranked(item, piece=piece) for item, piece in zip(heads.ids, heads.pieces, strict=True)]
    return Stretch(ranked, len(ranked) < depth)


def confident_to(peers: Peers, query: Query, depth: int) -> Stretch:
    """The confident hits among the best `depth`, or all of them if it is plain that there are no more."""
    ranked, whole = by_score(peers, query, depth)
    settle(peers, query, ranked)
    found = [(place, each) for place, each in enumerate(ranked) if each.confident and each.id not in query.left_out]
    # Each probe brings its best, so one with confident hits still to bring has filled most of its depth with them.
    whole = whole or 2 * len(found) < depth
    return Stretch([each for place, each in found if whole or place < depth], whole)


def confident(peers: Peers, query: Query) -> Stretch:
    """All confident hits by score, up to the limit."""
    depth = 2 * FIRST_DEPTH
    while True:
        found, whole = confident_to(peers, query, depth)
        if whole or depth > 2 * limits.SEARCH_DEPTH or len(found) > limits.SEARCH_DEPTH:
            return Stretch(found[: limits.SEARCH_DEPTH], whole and len(found) <= limits.SEARCH_DEPTH)
        depth = _deeper(depth, len(found))


def _deeper(depth: int, found: int) -> int:
    """Each round fetches all that the last did, so it goes only as far as is likely to settle the matter."""
    if found < _NEARLY_ALL * depth:  # They are running out, and twice their number will show that.
        return min(max(5 * found // 2, 3 * depth // 2), 2 * limits.SEARCH_DEPTH + 1)
    enough = int(limits.SEARCH_DEPTH / _NEARLY_ALL) + 2
    return min(4 * depth, enough if depth < enough else 2 * limits.SEARCH_DEPTH + 1)


def summary_request(query: Query, hits: Sequence[Ranked]) -> SummariseRequest:
    """For the given confident hits, or, where there is nothing to rank by, for every selected item."""
    if query.clauses:
        return SummariseRequest(settings=query.settings, selection=query.selection, ids=[each.id for each in hits])
    return SummariseRequest(
        settings=query.settings, selection=query.selection, every_selected=True, left_out=query.left_out
    )


def by_field(peers: Peers, query: Query, depth: int) -> Stretch:
    """With clauses it is the whole list at once, since going deeper would find all confident hits again."""
    hits = {each.id: each for each in confident(peers, query).ranked}
    request = summary_request(query, list(hits.values()))
    request.sort_field, request.descending = sort_order(query.request)
    request.limit = len(hits) if query.clauses else depth
    ids = peers.points.Summarise(request).ids
    return Stretch([hits.get(item) or Ranked(item) for item in ids], bool(query.clauses) or len(ids) < depth)
