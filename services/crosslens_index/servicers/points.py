"""Searches of the points."""

from grpc import ServicerContext

from crosslens.errors import FailedPreconditionError, NotFoundError
from crosslens.filters import Filter, parse
from crosslens.internal.v1 import points_pb2 as messages
from crosslens.internal.v1.points_pb2_grpc import PointServiceServicer
from crosslens.internal.v1.records_pb2 import CollectionSettings
from crosslens.tensors import Sparse, pack, pack_all, unpack
from crosslens_index.best_parts import best_parts
from crosslens_index.field_names import FieldNames
from crosslens_index.ledger import items
from crosslens_index.samples import Samples
from crosslens_index.spaces import spaces_of
from crosslens_index.state import State
from crosslens_index.stores.contract import Match, point_id


class PointServicer(PointServiceServicer):
    def __init__(self, state: State) -> None:
        self._database, self._store, self._samples = state.database, state.store, Samples(state.store)
        self._field_names = FieldNames(state.store)

    def Nearest(self, request: messages.NearestRequest, context: ServicerContext) -> messages.MatchesResponse:
        settings, spaces, response = request.settings, spaces_of(request.settings), messages.MatchesResponse()
        filter, left_out = self._filter(settings, request.filter), list(request.left_out)
        for probe in request.probes:
            space, query = spaces[probe.vector], unpack(probe.query)
            matches = _pack(self._store.nearest(settings.id, space, query, request.limit, None, filter, left_out))
            if matches.items and not isinstance(query, Sparse):
                matches.sample.CopyFrom(pack(self._samples.scores(settings, space, query)))
            response.matches.append(matches)
        return response

    def Score(self, request: messages.ScoreRequest, context: ServicerContext) -> messages.MatchesResponse:
        spaces, response = spaces_of(request.settings), messages.MatchesResponse()
        for task in request.tasks:
            space, query = spaces[task.probe.vector], unpack(task.probe.query)
            response.matches.append(_pack(best_parts(self._store, request.settings.id, space, query, task.items)))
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

    def Matching(self, request: messages.MatchingRequest, context: ServicerContext) -> messages.MatchingResponse:
        filter, ids = parse(request.filter), list(request.ids)
        return _listed(self._store.heads(request.settings.id, filter, len(ids), ids) if ids else [])

    def Browse(self, request: messages.BrowseRequest, context: ServicerContext) -> messages.MatchingResponse:
        filter = self._filter(request.settings, request.filter)
        return _listed(self._store.heads(request.settings.id, filter, request.limit))

    def _filter(self, settings: CollectionSettings, text: str) -> Filter:
        filter = parse(text)
        self._field_names.check(settings, filter)
        return filter


def _listed(heads: list[Match]) -> messages.MatchingResponse:
    return messages.MatchingResponse(ids=[head.item for head in heads], pieces=[head.piece for head in heads])


def _pack(matches: list[Match]) -> messages.Matches:
    items, pieces, scores = zip(*matches, strict=True) if matches else ((), (), ())
    return messages.Matches(items=items, pieces=pieces, scores=scores)
