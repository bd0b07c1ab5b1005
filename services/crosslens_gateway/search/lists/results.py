"""One search's ordered list. Going deeper only appends, so pages neither repeat nor skip."""

import threading

from crosslens import limits
from crosslens.internal.v1.points_pb2 import MatchingRequest
from crosslens.wiring.rpc.peers import Peers
from crosslens_gateway.search.lists import orders
from crosslens_gateway.search.lists.boosts import boosted
from crosslens_gateway.search.lists.diversity import diversified
from crosslens_gateway.search.lists.grouping import Groups
from crosslens_gateway.search.lists.orders import Stretch
from crosslens_gateway.search.lists.ranked import Ranked
from crosslens_gateway.search.queries.query import Query


class Results:
    def __init__(self, peers: Peers, query: Query) -> None:
        self.query = query
        self._peers = peers
        held = (*(probe.query for probe in query.probes), *(clause.features for clause in query.clauses))
        self._query_bytes = sum(message.ByteSize() for message in held)
        self._groups = Groups(peers, query) if query.request.group_by or query.request.collapse_copies else None
        self._ranked: list[Ranked] = []
        self._seen = set(query.left_out)
        self._depth, self._whole = 0, False
        self._lock = threading.Lock()

    def __len__(self) -> int:
        """A measure of its memory, in hits."""
        return len(self._seen) + self._query_bytes // 1024

    def between(self, start: int, stop: int) -> list[Ranked]:
        stop = min(stop, limits.SEARCH_DEPTH)
        with self._lock:
            while len(self._ranked) < stop and not self._whole and self._depth < 2 * limits.SEARCH_DEPTH:
                self._deepen(max(orders.FIRST_DEPTH, stop + len(self.query.left_out), 2 * self._depth))
            return self._ranked[start:stop]

    def _deepen(self, depth: int) -> None:
        pinned = [] if self._depth else self._pinned()
        found, self._whole = self._stretch(depth, pinned)
        known = {each.id: each for each in found}
        first = [known.get(item) or Ranked(item, confident=not self.query.clauses) for item in pinned]
        self._seen.update(pinned)
        new = [each for each in (found if self._whole else found[:depth]) if each.id not in self._seen]
        if self.query.request.diversity and not (self._depth or self.query.request.order_by):
            new = diversified(self._peers, self.query, new)
        self._seen.update(each.id for each in new)
        if self._groups:
            self._groups.leaders_among(first)
            new = self._groups.leaders_among(new)
        self._ranked += first + new
        self._depth = depth

    def _stretch(self, depth: int, pinned: list[str]) -> Stretch:
        peers, query = self._peers, self.query
        if query.request.order_by:
            return orders.by_field(peers, query, depth)
        if not query.clauses:
            ranked, whole = orders.as_stored(peers, query, depth)
        elif query.request.confident_only:
            ranked, whole = orders.confident_to(peers, query, depth)
        else:
            ranked, whole = orders.by_score(peers, query, depth, pinned)
        return Stretch(boosted(peers, query, ranked) if query.request.boosts else ranked, whole)

    def _pinned(self) -> list[str]:
        ids = [item for item in dict.fromkeys(self.query.request.pinned) if item not in self.query.left_out]
        if not ids:
            return []
        wanted = MatchingRequest(settings=self.query.settings, selection=self.query.selection, ids=ids)
        passing = set(self._peers.points.Matching(wanted).ids)
        return [item for item in ids if item in passing]
