"""Searches of the points."""

import numpy as np
from google.protobuf.empty_pb2 import Empty
from grpc import ServicerContext

from crosslens.errors import FailedPreconditionError, NotFoundError
from crosslens.filters import Filter, parse
from crosslens.filters.tree import And, conjuncts, paths_in
from crosslens.internal.v1 import points_pb2 as messages
from crosslens.internal.v1.points_pb2_grpc import PointServiceServicer
from crosslens.internal.v1.records_pb2 import CollectionSettings, Tensors
from crosslens.records import fields_of, given_features
from crosslens.tensors import Array, Sparse, pack, pack_all, unpack
from crosslens_index.best_parts import best_parts
from crosslens_index.field_names import FieldNames
from crosslens_index.ledger import items
from crosslens_index.samples import SAMPLE_SIZE, Samples
from crosslens_index.spaces import spaces_of
from crosslens_index.state import State
from crosslens_index.stores.contract import SCROLL_PAGE, Match, Space, point_id
from crosslens_index.summaries.summariser import Summariser


class PointServicer(PointServiceServicer):
    def __init__(self, state: State) -> None:
        self._database, self._store = parts = state.database, state.store
        self._samples, self._field_names, self._summarise = Samples(*parts), FieldNames(*parts), Summariser(*parts)

    def Nearest(self, request: messages.NearestRequest, context: ServicerContext) -> messages.MatchesResponse:
        settings, spaces, response = request.settings, spaces_of(request.settings), messages.MatchesResponse()
        filter, left_out = self._filter(settings, request.selection), list(request.left_out)
        base = parse(request.selection.base_filter)
        for probe in request.probes:
            space, query = spaces[probe.vector], unpack(probe.query)
            found = (
                []
                if probe.passive
                else self._store.nearest(settings.id, space, query, request.limit, None, filter, left_out)
            )
            matches = _pack(found, space, query)
            if (found or probe.passive) and not space.idf:
                matches.sample.CopyFrom(pack(self._samples.scores(settings, space, query)))
                narrowed = probe.passive or request.selection.filter
                best = self._store.nearest(settings.id, space, query, 1, None, base) if narrowed else found
                matches.peak = best[0].score if best else 0
            response.matches.append(matches)
        return response

    def Score(self, request: messages.ScoreRequest, context: ServicerContext) -> messages.MatchesResponse:
        spaces, response = spaces_of(request.settings), messages.MatchesResponse()
        for task in request.tasks:
            space, query = spaces[task.probe.vector], unpack(task.probe.query)
            found = best_parts(self._store, request.settings.id, space, query, task.items)
            response.matches.append(_pack(found, space, query))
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
            for _, vector in self._store.dense_vectors(request.settings.id, space, [point_id(request.item, 0)])
        }
        return messages.Head(
            fields=fields_of(row.record), vectors=pack_all(vectors), features=Tensors(named=given_features(row.record))
        )

    def Matching(self, request: messages.MatchingRequest, context: ServicerContext) -> messages.MatchingResponse:
        filter, ids = _selected(request.selection), list(request.ids)
        return _listed(self._store.heads(request.settings.id, filter, len(ids), ids) if ids else [])

    def Browse(self, request: messages.BrowseRequest, context: ServicerContext) -> messages.MatchingResponse:
        filter = self._filter(request.settings, request.selection)
        return _listed(self._store.heads(request.settings.id, filter, request.limit))

    def CheckFields(self, request: messages.CheckFieldsRequest, context: ServicerContext) -> Empty:
        for name, request_field in sorted(request.named_in.items()):
            self._field_names.check_name(request.settings, name, request_field)
        return Empty()

    def ReadVectors(
        self, request: messages.ReadVectorsRequest, context: ServicerContext
    ) -> messages.ReadVectorsResponse:
        collection, space = request.settings.id, spaces_of(request.settings)[request.vector]
        if request.sample_size == SAMPLE_SIZE and not request.ids:
            sample = self._samples.dense(request.settings, space)
            return messages.ReadVectorsResponse(ids=sample.items, vectors=pack(sample.vectors))
        points = [point_id(item, 0) for item in request.ids] or self._store.sample(
            collection, space, request.sample_size or 1
        )
        # In steps, since Edge holds the GIL throughout a call.
        steps = (points[start : start + SCROLL_PAGE] for start in range(0, len(points), SCROLL_PAGE))
        found = [pair for step in steps for pair in self._store.dense_vectors(collection, space, step)]
        vectors = np.array([vector for _, vector in found], np.float32)
        return messages.ReadVectorsResponse(ids=[item for item, _ in found], vectors=pack(vectors))

    def Summarise(self, request: messages.SummariseRequest, context: ServicerContext) -> messages.Summary:
        selection = request.selection
        filter = self._filter(request.settings, selection) if request.every_selected else _selected(selection)
        return self._summarise(request, filter)

    def _filter(self, settings: CollectionSettings, selection: messages.Selection) -> Filter:
        filter = _selected(selection)
        for path in paths_in(filter):
            self._field_names.check_path(settings, path, "filter")
        return filter


def _selected(selection: messages.Selection) -> Filter:
    parts = conjuncts(parse(selection.filter))
    kept = [part for part in parts if {".".join(path) for path in paths_in(part)} != {selection.ignored_field}]
    return And((*conjuncts(parse(selection.base_filter)), *kept))


def _listed(heads: list[Match]) -> messages.MatchingResponse:
    return messages.MatchingResponse(ids=[head.item for head in heads], pieces=[head.piece for head in heads])


def _pack(matches: list[Match], space: Space, query: Array) -> messages.Matches:
    items, pieces, scores, details = zip(*matches, strict=True) if matches else ((), (), (), ())
    packed = messages.Matches(items=items, pieces=pieces, scores=scores)
    if space.details:
        indices = query.indices.tolist() if isinstance(query, Sparse) else [0]
        rows = [[row.get(index, 0) if row else 0 for index in indices] for row in details]
        packed.details.CopyFrom(pack(np.array(rows, np.float32)))
    return packed
