"""One search's ordered list. Going deeper only appends, so pages neither repeat nor skip."""

import threading

from crosslens import limits
from crosslens.internal.v1.points_pb2 import Probe
from crosslens.internal.v1.ranking_pb2 import RankRequest
from crosslens.internal.v1.ranking_pb2_grpc import RankingServiceStub
from crosslens_gateway.search.fusion import Ranked, fuse
from crosslens_gateway.search.query import Query

_FIRST_DEPTH = 100


class Results:
    def __init__(self, ranking: RankingServiceStub, query: Query) -> None:
        self.query = query
        self._ranking = ranking
        self._ranked: list[Ranked] = []
        self._depth = 0
        self._exhausted = not query.probes
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._ranked)

    def between(self, start: int, stop: int) -> list[Ranked]:
        stop = min(stop, limits.SEARCH_DEPTH)
        with self._lock:
            while len(self._ranked) < stop and not self._exhausted:
                self._deepen(max(_FIRST_DEPTH, stop + len(self.query.left_out), 2 * self._depth))
            return self._ranked[start:stop]

    def _deepen(self, depth: int) -> None:
        probes = [Probe(vector=probe.stored.name, query=probe.query) for probe in self.query.probes]
        candidates = self._ranking.Rank(RankRequest(settings=self.query.settings, probes=probes, depth=depth))
        # Below `depth`, items that no probe has brought yet may belong between the candidates.
        trusted = len(candidates.items) if candidates.exhausted else depth
        seen = self.query.left_out | {ranked.id for ranked in self._ranked}
        self._ranked += [ranked for ranked in fuse(self.query, candidates, trusted) if ranked.id not in seen]
        self._depth, self._exhausted = depth, candidates.exhausted
