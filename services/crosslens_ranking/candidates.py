"""Gathers each probe's best items, and scores all of them under every probe."""

from dataclasses import dataclass, field

import numpy as np

from crosslens.internal.v1.points_pb2 import Matches, NearestRequest, Probe, ScoreRequest
from crosslens.internal.v1.points_pb2_grpc import PointServiceStub
from crosslens.internal.v1.ranking_pb2 import Column, RankRequest, RankResponse
from crosslens.internal.v1.records_pb2 import Tensor
from crosslens.tensors import pack

_MOST_PARTS = 2048


@dataclass
class _Findings:
    """What one probe has found: each item's best part, as its score, its piece and its row of details."""

    probe: Probe
    best: dict[str, tuple[float, int, bytes]] = field(default_factory=dict)
    sample: Tensor | None = None
    peak: float = 0
    exhausted: bool = False
    row_bytes: int = 0

    def add(self, matches: Matches) -> None:
        details = matches.details.values
        self.row_bytes = size = len(details) // len(matches.items) if matches.items else self.row_bytes
        for n, (item, score, piece) in enumerate(zip(matches.items, matches.scores, matches.pieces, strict=True)):
            self.best.setdefault(item, (score, piece, details[n * size : (n + 1) * size]))

    def column(self, items: list[str]) -> Column:
        no_part = np.nan, -1, bytes(self.row_bytes)
        parts = [self.best.get(item, no_part) for item in items]
        return Column(
            scores=pack(np.array([score for score, _, _ in parts], np.float32)),
            pieces=[piece for _, piece, _ in parts],
            sample=self.sample,
            peak=self.peak,
            details=Tensor(values=b"".join(row for _, _, row in parts)),
        )


def rank(points: PointServiceStub, request: RankRequest) -> RankResponse:
    findings = [_Findings(probe) for probe in request.probes]
    _gather(points, request, findings)
    items = list(dict.fromkeys([*(item for found in findings for item in found.best), *request.included]))
    _score_the_rest(points, request, findings, items)
    exhausted = all(found.exhausted or found.probe.passive for found in findings)
    return RankResponse(items=items, columns=[found.column(items) for found in findings], exhausted=exhausted)


def _gather(points: PointServiceStub, request: RankRequest, findings: list[_Findings]) -> None:
    """An item may have many parts, so a probe that is short of distinct items asks again, without those it has."""
    settings, selection = request.settings, request.selection
    first = NearestRequest(settings=settings, probes=request.probes, limit=request.depth, selection=selection)
    for found, matches in zip(findings, points.Nearest(first).matches, strict=True):
        found.add(matches)
        found.sample, found.peak, limit = matches.sample, matches.peak, request.depth
        found.exhausted = len(matches.items) < limit and not found.probe.passive
        while len(found.best) < request.depth and not (found.exhausted or found.probe.passive):
            limit = max(request.depth, min(2 * limit, _MOST_PARTS))
            again = NearestRequest(
                settings=settings, probes=[found.probe], limit=limit, selection=selection, left_out=found.best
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
