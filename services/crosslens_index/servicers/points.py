"""Searches of the points."""

from grpc import ServicerContext

from crosslens import limits
from crosslens.errors import FailedPreconditionError, NotFoundError
from crosslens.internal.v1 import points_pb2 as messages
from crosslens.internal.v1.points_pb2_grpc import PointServiceServicer
from crosslens.tensors import Sparse, pack, pack_all, unpack
from crosslens_index.ledger import items
from crosslens_index.samples import Samples
from crosslens_index.spaces import spaces_of
from crosslens_index.state import State
from crosslens_index.stores.contract import Match, point_id


class PointServicer(PointServiceServicer):
    def __init__(self, state: State) -> None:
        self._database, self._store, self._samples = state.database, state.store, Samples(state.store)

    def Nearest(self, request: messages.NearestRequest, context: ServicerContext) -> messages.MatchesResponse:
        settings, spaces, response = request.settings, spaces_of(request.settings), messages.MatchesResponse()
        for probe in request.probes:
            space, query = spaces[probe.vector], unpack(probe.query)
            matches = _pack(self._store.nearest(settings.id, space, query, request.limit))
            if matches.items and not isinstance(query, Sparse):
                matches.sample.CopyFrom(pack(self._samples.scores(settings, space, query)))
            response.matches.append(matches)
        return response

    def Score(self, request: messages.ScoreRequest, context: ServicerContext) -> messages.MatchesResponse:
        spaces, response = spaces_of(request.settings), messages.MatchesResponse()
        for task in request.tasks:
            space, query = spaces[task.probe.vector], unpack(task.probe.query)
            limit = len(task.items) * limits.PICTURES_PER_ITEM
            response.matches.append(_pack(self._store.nearest(request.settings.id, space, query, limit, task.items)))
        return response

    def GetHead(self, request: messages.GetHeadRequest, context: ServicerContext) -> messages.Head:
        with self._database.read() as db:
            row = items.load(db, request.settings.id, [request.item]).get(request.item)
        if row is None or row.record is None:
            raise NotFoundError(f'there is no item "{request.item}"')
        if not row.searchable:
            cause = "it is still being ingested" if row.pending else row.errors[0]
            raise FailedPreconditionError(f'item "{request.item}" cannot be searched by: {cause}')
        vectors = {
            space.name: vector
            for space in spaces_of(request.settings).values()
            if space.dimensions
            for vector in self._store.dense_vectors(request.settings.id, space, [point_id(request.item, 0)])
        }
        return messages.Head(fields=row.record.fields, vectors=pack_all(vectors))


def _pack(matches: list[Match]) -> messages.Matches:
    items, pieces, scores = zip(*matches, strict=True) if matches else ((), (), ())
    return messages.Matches(items=items, pieces=pieces, scores=scores)
