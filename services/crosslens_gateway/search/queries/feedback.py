"""The probes that a search's marks give."""

from crosslens.errors import FailedPreconditionError, NotFoundError
from crosslens.internal.v1.points_pb2 import MatchingRequest
from crosslens.internal.v1.ranking_pb2 import MarkedItems
from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens.signals.stored import stored_vectors
from crosslens.v1.search_pb2 import SearchRequest
from crosslens.wiring.rpc.peers import Peers
from crosslens_gateway.search.queries.probes import Probe


def feedback_probes(
    peers: Peers, request: SearchRequest, chosen: CollectionSettings, whole: CollectionSettings
) -> list[Probe]:
    """They go by the chosen signals, or by the collection's others if those have nothing to learn from."""
    if not (marks := [*request.relevant, *request.irrelevant]):
        return []
    if missing := set(marks).difference(peers.points.Matching(MatchingRequest(settings=whole, ids=marks)).ids):
        raise NotFoundError(f'there is no item "{min(missing)}"')
    able = (
        each for each in (chosen, whole) if any(not (s.vector.sparse or s.vector.norm) for s in stored_vectors(each))
    )
    if (settings := next(able, None)) is None:
        raise FailedPreconditionError(
            "marks need a dense signal to learn from; add one with: crosslens signals add semantic"
        )
    learnt = peers.ranking.LearnFeedback(
        MarkedItems(settings=settings, right=request.relevant, wrong=request.irrelevant)
    )
    stored = {each.name: each for each in stored_vectors(settings)}
    return [
        Probe(-1, stored[probe.vector].vector.medium, probe.query, stored[probe.vector], "feedback", weight)
        for probe, weight in zip(learnt.probes, learnt.weights, strict=True)
    ]
