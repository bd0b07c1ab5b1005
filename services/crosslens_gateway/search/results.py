"""One search's ordered list. Going deeper only appends, so pages neither repeat nor skip."""

import threading

from crosslens import limits
from crosslens.internal.v1.points_pb2 import BrowseRequest, Probe
from crosslens.internal.v1.ranking_pb2 import RankRequest
from crosslens.wiring.peers import Peers
from crosslens_gateway.search.fusion import Ranked, fuse
from crosslens_gateway.search.query import Query

_FIRST_DEPTH = 100


class Results:
    def __init__(self, peers: Peers, query: Query) -> None:
        self.query = query
        self._peers = peers
        self._ranked: list[Ranked] = []
        self._depth = 0
        self._exhausted = not (query.probes or query.browsing)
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
        found, self._exhausted = self._browse(depth) if self.query.browsing else self._rank(depth)
        seen = self.query.left_out | {ranked.id for ranked in self._ranked}
        self._ranked += [ranked for ranked in found if ranked.id not in seen]
        self._depth = depth

    def _rank(self, depth: int) -> tuple[list[Ranked], bool]:
        query = self.query
        probes = [Probe(vector=probe.stored.name, query=probe.query) for probe in query.probes]
        candidates = self._peers.ranking.Rank(
            RankRequest(settings=query.settings, probes=probes, depth=depth, filter=query.filter)
        )
        # Below `depth`, items that no probe has brought yet may belong between the candidates.
        trusted = len(candidates.items) if candidates.exhausted else depth
        return fuse(query, candidates, trusted), candidates.exhausted

    def _browse(self, depth: int) -> tuple[list[Ranked], bool]:
        heads = self._peers.points.Browse(
            BrowseRequest(settings=self.query.settings, filter=self.query.filter, limit=depth)
        )
        return [Ranked(id, 0, {}, piece) for id, piece in zip(heads.ids, heads.pieces, strict=True)], len(
            heads.ids
        ) < depth
