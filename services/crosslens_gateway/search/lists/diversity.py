"""Spreads hits out by maximal marginal relevance (Carbonell and Goldstein, 1998)."""

import numpy as np

from crosslens.internal.v1.points_pb2 import ReadVectorsRequest
from crosslens.signals import stored_vectors
from crosslens.tensors import Dense, values_of
from crosslens.wiring.peers import Peers
from crosslens_gateway.search.lists.ranked import Ranked
from crosslens_gateway.search.queries.query import Query

_SPREAD = 100
"""How many of the best hits are reordered."""


def diversified(peers: Peers, query: Query, ranked: list[Ranked]) -> list[Ranked]:
    best = ranked[:_SPREAD]
    places, likeness = {each.id: n for n, each in enumerate(best)}, np.zeros((len(best), len(best)), np.float32)
    for stored in stored_vectors(query.settings):
        if best and not stored.vector.sparse:
            found = peers.points.ReadVectors(
                ReadVectorsRequest(settings=query.settings, vector=stored.name, ids=places)
            )
            if len(rows := [places[item] for item in found.ids]) > 1:
                block = np.ix_(rows, rows)
                likeness[block] = np.maximum(
                    likeness[block], _likeness(values_of(found.vectors).reshape(len(rows), -1))
                )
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


def _likeness(vectors: Dense) -> Dense:
    """Cosines, stretched so that the least alike pair has 0."""
    cosines = np.einsum("ad,bd->ab", vectors, vectors)
    stretched: Dense = (cosines - cosines.min()) / max(1 - cosines.min(), 0.01)
    return stretched
