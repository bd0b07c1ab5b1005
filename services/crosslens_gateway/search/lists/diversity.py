"""Spreads hits out by maximal marginal relevance (Carbonell and Goldstein, 1998)."""

import numpy as np

from crosslens.errors import InvalidArgumentError
from crosslens.internal.v1.points_pb2 import ReadVectorsRequest
from crosslens.norms import unit_length
from crosslens.signals.stored import StoredVector, stored_vectors
from crosslens.tensors import Dense, values_of
from crosslens.wiring.rpc.peers import Peers
from crosslens_gateway.search.lists.ranked import Ranked
from crosslens_gateway.search.queries.query import Query

_SPREAD = 100
"""How many of the best hits are reordered."""


def diversified(peers: Peers, query: Query, ranked: list[Ranked]) -> list[Ranked]:
    best = ranked[:_SPREAD]
    places, likeness = {each.id: n for n, each in enumerate(best)}, np.zeros((len(best), len(best)), np.float32)
    for stored in _compared_by(query) if best else ():
        found = peers.points.ReadVectors(
            ReadVectorsRequest(settings=query.whole_settings, vector=stored.name, ids=places)
        )
        if len(rows := [places[item] for item in found.ids]) > 1:
            block = np.ix_(rows, rows)
            likeness[block] = np.maximum(likeness[block], _likeness(values_of(found.vectors).reshape(len(rows), -1)))
    order = marginal_order(np.array([each.score for each in best], np.float32), likeness, query.request.diversity)
    return [*(best[n] for n in order), *ranked[_SPREAD:]]


def marginal_order(scores: Dense, likeness: Dense, diversity: float) -> list[int]:
    """Take, again and again, the item with the most (1 - d) × relevance - d × likeness to any that was taken."""
    relevance = (scores - scores.min()) / (np.ptp(scores) or 1) if len(scores) else scores
    gain, closest, order = (1 - diversity) * relevance, np.zeros(len(scores)), []
    for _ in scores:
        order.append(taken := int((gain - diversity * closest).argmax()))
        gain[taken], closest = -np.inf, np.maximum(closest, likeness[taken])
    return order


def _compared_by(query: Query) -> list[StoredVector]:
    name = query.request.diversify_by
    dense = [each for each in stored_vectors(query.whole_settings) if not each.vector.sparse]
    if name and not any(each.signal_name == name for each in dense):
        able = " or ".join(sorted({each.signal_name for each in dense}) or ["semantic"])
        raise InvalidArgumentError("diversify_by", f'"{name}" has no dense vector to compare hits by; use {able}')
    if dense and not name:
        name = max(dense, key=lambda each: (each.signal_name in query.settings.signals, each.signal.weight)).signal_name
    return [each for each in dense if each.signal_name == name]


def _likeness(vectors: Dense) -> Dense:
    """Cosines, stretched so that the least alike pair has 0."""
    units = unit_length(vectors)
    cosines: Dense = units @ units.T
    least = float(cosines.min())
    stretched: Dense = (cosines - least) / max(1 - least, 0.01)
    return stretched
