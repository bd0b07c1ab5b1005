"""Turns a request into a query: its clauses' vectors, and the probes that they give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from crosslens.errors import UnavailableError
from crosslens.internal.v1.encoding_pb2 import EncodeQueryRequest, ReweightRequest
from crosslens.internal.v1.ledger_pb2 import GetSettingsRequest
from crosslens.internal.v1.points_pb2 import CheckFieldsRequest, Selection
from crosslens.internal.v1.records_pb2 import CollectionSettings, Tensors
from crosslens.signals.stored import asked_by
from crosslens.v1.search_pb2 import SearchRequest
from crosslens.wiring.rpc.peers import Peers
from crosslens_gateway.search.queries.checks import check_request, clauses_of, fields_named
from crosslens_gateway.search.queries.choosing import chosen
from crosslens_gateway.search.queries.clauses import ClauseDescriber, Described
from crosslens_gateway.search.queries.feedback import feedback_probes
from crosslens_gateway.search.queries.omissions import Omissions
from crosslens_gateway.search.queries.probes import Probe, ProbeMaker
from crosslens_gateway.search.queries.visibility import allowed, salt_for


@dataclass(frozen=True)
class Query:
    request: SearchRequest
    """Without its pictures, which would make it costly to keep."""
    settings: CollectionSettings
    """Narrowed to the signals in use."""
    clauses: Sequence[Described]
    """None when there is nothing to rank by."""
    probes: Sequence[Probe]
    weights: Mapping[str, float]
    left_out: frozenset[str]
    selection: Selection
    whole_settings: CollectionSettings
    omissions: Omissions = field(default_factory=Omissions)
    rescored: dict[tuple[str, int, str], tuple[float, bool]] = field(default_factory=dict)
    """What second passes have found so far, by signal, clause and item: the score, and whether it is confident."""

    @property
    def positive_weight(self) -> float:
        return sum(clause.weight for clause in self.clauses if clause.weight > 0)


class QueryBuilder:
    def __init__(self, peers: Peers) -> None:
        self._peers, self._probes = peers, ProbeMaker(peers.points)
        self._describe = ClauseDescriber(peers)

    def __call__(self, request: SearchRequest, fields: Sequence[str] = ()) -> Query:
        check_request(request)
        whole = self._peers.ledger.GetSettings(GetSettingsRequest(collection=request.collection))
        whole.salt = salt_for(whole, fields)
        given = clauses_of(request)
        settings = chosen(whole, request, given.values())
        if named := fields_named(request):
            self._peers.points.CheckFields(CheckFieldsRequest(settings=settings, named_in=named))
        feedback = feedback_probes(self._peers, request, settings, whole)
        asked_by = {clause.item for clause in given.values() if clause.item}.difference(request.relevant)
        clauses = self._describe(settings, given, request.base_filter, lacks := Omissions())
        vectors = self._encode(settings, clauses, lacks)
        if lacks and not any(clause.weight > 0 and each.named for clause, each in zip(clauses, vectors, strict=True)):
            raise UnavailableError(f"no signal can score this query, since {lacks[0].reason}")
        if request.reweight:
            vectors = self._reweight(settings, clauses, vectors)
        probes = [*self._probes(settings, vectors, [clause.weight for clause in clauses]), *feedback]
        return Query(
            _without_pictures(request),
            settings,
            clauses,
            allowed(probes, clauses, fields),
            dict.fromkeys(settings.signals, 1.0) | dict(settings.tuning.weights) | dict(request.weights),
            frozenset([*request.hidden, *request.irrelevant, *asked_by]),
            Selection(filter=request.filter, base_filter=request.base_filter),
            whole,
            lacks,
        )

    def _encode(
        self, settings: CollectionSettings, clauses: Sequence[Described], lacks: Omissions
    ) -> Sequence[Tensors]:
        made = [_as_they_are(settings, clause.features) for clause in clauses]
        encoded: Sequence[Tensors] = [vectors for vectors, _ in made]
        if wanting := {name for _, names in made for name in names}:
            request = EncodeQueryRequest(settings=settings, clauses=[clause.features for clause in clauses])
            with lacks.allow(wanting):
                encoded = self._peers.encoding.EncodeQuery(request).clauses
        for vectors, clause in zip(encoded, clauses, strict=True):
            for name in set(clause.vectors.named).difference(vectors.named):
                vectors.named[name].CopyFrom(clause.vectors.named[name])
        return encoded

    def _reweight(
        self, settings: CollectionSettings, clauses: Sequence[Described], vectors: Sequence[Tensors]
    ) -> Sequence[Tensors]:
        texts = [clause.corrected_text or clause.text for clause in clauses if clause.text and clause.weight > 0]
        seeds = [ReweightRequest.Seed(vectors=v, title=c.title) for c, v in zip(clauses, vectors, strict=True)]
        return self._peers.encoding.Reweight(ReweightRequest(settings=settings, texts=texts, seeds=seeds)).seeds


def _as_they_are(settings: CollectionSettings, features: Tensors) -> tuple[Tensors, set[str]]:
    """The vectors that need no encoder, and the signals that do need one for these features."""
    vectors, wanting = Tensors(), set()
    for stored, asking in asked_by(settings, features.named):
        if stored.vector.encoders or stored.signal.space:
            wanting.add(stored.signal_name)
        elif features.named[asking.name].values:
            vectors.named[stored.name].CopyFrom(features.named[asking.name])
    return vectors, wanting


def _without_pictures(request: SearchRequest) -> SearchRequest:
    return SearchRequest(
        **{f.name: value for f, value in request.ListFields() if f.name not in ("image", "clip", "clauses")}
    )
