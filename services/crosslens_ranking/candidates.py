"""Gathers each probe's best items, and scores all of them under every probe."""

from dataclasses import dataclass, field

import numpy as np

from crosslens.internal.v1.points_pb2 import Matches, NearestRequest, Probe, ScoreRequest
from crosslens.internal.v1.points_pb2_grpc import PointServiceStub
from crosslens.internal.v1.ranking_pb2 import Column, RankRequest, RankResponse
from crosslens.internal.v1.records_pb2 import Tensor
from crosslens.tensors import pack

_NO_PART = (np.nan, -1)
_MOST_PARTS = 2048


@dataclass
class _Findings:
    """What one probe has found: each item's best part, as its score and its piece."""

    probe: Probe
    best: dict[str, tuple[float, int]] = field(default_factory=dict)
    sample: Tensor | None = None
    exhausted: bool = False

    def add(self, matches: Matches) -> None:
        for item, score, piece in zip(matches.items, matches.scores, matches.pieces, strict=True):
            self.best.setdefault(item, (score, piece))

    def column(self, items: list[str]) -> Column:
        parts = [self.best.get(item, _NO_PART) for item in items]
        scores = np.array([score for score, _ in parts], np.float32)
        return Column(scores=pack(scores), pieces=[piece for _, piece in parts], sample=self.sample)


def rank(points: PointServiceStub, request: RankRequest) -> RankResponse:
    findings = [_Findings(probe) for probe in request.probes]
    _gather(points, request, findings)
    items = list(dict.fromkeys(item for found in findings for item in found.best))
    _score_the_rest(points, request, findings, items)
    columns = [found.column(items) for found in findings]
    return RankResponse(items=items, columns=columns, exhausted=all(found.exhausted for found in findings))


def _gather(points: PointServiceStub, request: RankRequest, findings: list[_Findings]) -> None:
    """An item may have many parts, so a probe that is short of distinct items asks again, without those it has."""
    first = NearestRequest(settings=request.settings, probes=request.probes, limit=request.depth, filter=request.filter)
    for found, matches in zip(findings, points.Nearest(first).matches, strict=True):
        found.add(matches)
        found.sample, found.exhausted = matches.sample, len(matches.items) < request.depth
        limit = request.depth
        while len(found.best) < request.depth and not found.exhausted:
            limit = max(request.depth, min(2 * limit, _MOST_PARTS))
            again = NearestRequest(
                settings=request.settings, probes=[found.probe], limit=limit, filter=request.filter, left_out=found.best
            )
            [matches] = points.Nearest(again).matches
            found.add(matches)
            found.exhausted = len(matches.items) < limit


def _score_the_rest(
    points: PointServiceStub, request: RankRequest, findings: list[_Findings], items: list[str]
) -> None:
    wanting = [found for found in findings if not found.exhausted and len(found.best) < len(items)]
    if wanting:
        tasks = [
            ScoreRequest.Task(probe=f.probe, items=[item for item in items if item not in f.best]) for f in wanting
        ]
        scored = points.Score(ScoreRequest(settings=request.settings, tasks=tasks))
        for found, matches in zip(wanting, scored.matches, strict=True):
            found.add(matches)
