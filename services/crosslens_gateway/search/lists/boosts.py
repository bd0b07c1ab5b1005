"""Raises and lowers candidates by their fields."""

from bisect import bisect_left
from collections.abc import Mapping

from crosslens.field_values import Plain, number_in, sort_key, values_at
from crosslens.fields import from_struct
from crosslens.filters.literals import read_period
from crosslens.internal.v1.points_pb2 import MatchingRequest, Selection
from crosslens.records import fields_of
from crosslens.v1.search_pb2 import Boost
from crosslens.wiring.rpc.peers import Peers
from crosslens_gateway.search.lists.ranked import Ranked, read_records
from crosslens_gateway.search.queries.checks import weight_of
from crosslens_gateway.search.queries.query import Query


def boosted(peers: Peers, query: Query, ranked: list[Ranked]) -> list[Ranked]:
    for boost in query.request.boosts:
        shares = _shares(peers, query, boost, ranked)
        for each in ranked:
            gain = weight_of(boost) * shares.get(each.id, 0)
            each.score = round(each.score + gain, 5)
            if each.explanation:
                each.explanation.shares["boosts"] = round(each.explanation.shares["boosts"] + gain, 5)
    return sorted(ranked, key=lambda each: -each.score)


def _shares(peers: Peers, query: Query, boost: Boost, ranked: list[Ranked]) -> Mapping[str, float]:
    """A field counts by rank, so that one huge value does not flatten the rest."""
    if boost.filter:
        ids = [each.id for each in ranked]
        wanted = MatchingRequest(settings=query.settings, selection=Selection(filter=boost.filter), ids=ids)
        return dict.fromkeys(peers.points.Matching(wanted).ids, 1)
    keys = {
        item: max(map(sort_key, values))
        for item, record in read_records(peers, query.settings.id, ranked).items()
        if (values := list(filter(_has_order, values_at(from_struct(fields_of(record)), boost.field))))
    }
    ordered = sorted(keys.values())
    highest = bisect_left(ordered, ordered[-1]) if ordered else 0
    return {item: bisect_left(ordered, key) / highest if highest else 1 for item, key in keys.items()}


def _has_order(value: Plain) -> bool:
    return not isinstance(value, str) or number_in(value) is not None or read_period(value.strip()) is not None
