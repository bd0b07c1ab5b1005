"""Lets the signals that are second passes raise some of the best hits."""

from crosslens.internal.v1.ranking_pb2 import RescoreRequest
from crosslens.internal.v1.records_pb2 import DescribeItemsRequest, Tensor
from crosslens.signals.stored import signals_in_use
from crosslens.wiring.rpc.peers import Peers
from crosslens_gateway.search.lists.ranked import Ranked, best_first
from crosslens_gateway.search.queries.choosing import only
from crosslens_gateway.search.queries.query import Query


def rescored(peers: Peers, query: Query, ranked: list[Ranked]) -> list[Ranked]:
    passes = {name: each.second_pass for name, each in signals_in_use(query.settings).items() if each.second_pass}
    if not passes:
        return ranked
    hits = [each for each in ranked if each.id not in query.left_out]
    for name, second in passes.items():
        best = hits[: int(second.rescorer.arguments["depth"])]
        for number, clause in enumerate(query.clauses):
            feature = clause.features.named.get(second.extraction.name)
            if feature and feature.values and clause.weight > 0 and query.weights[name]:
                weight = query.weights[name] * clause.weight / query.positive_weight
                with query.omissions.allow([name]):
                    _ask(peers, query, name, number, feature, best)
                    for each in best:
                        _add(each, name, *query.rescored[name, number, each.id], weight)
    return best_first(ranked)


def _ask(peers: Peers, query: Query, name: str, clause: int, feature: Tensor, hits: list[Ranked]) -> None:
    if new := [each for each in hits if (name, clause, each.id) not in query.rescored]:
        items = DescribeItemsRequest(
            settings=only(query.settings, [name]), ids=[each.id for each in new], pieces=[each.piece for each in new]
        )
        answer = peers.ranking.Rescore(RescoreRequest(items=items, query=feature))
        for each, score in zip(new, answer.scores, strict=True):
            query.rescored[name, clause, each.id] = score, score >= answer.sure


def _add(hit: Ranked, name: str, score: float, sure: bool, weight: float) -> None:
    hit.score = round(hit.score + weight * score, 5)
    hit.signals[name] = round(max(score, hit.signals.get(name, 0)), 5)
    hit.confident |= sure and weight > 1 / 2
    if hit.explanation:
        hit.explanation.shares[name] = round(hit.explanation.shares[name] + weight * score, 5)
