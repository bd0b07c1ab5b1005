"""Lets one hit stand for the items that share a field's value, or a file's bytes."""

from collections.abc import Iterator

from crosslens.field_values import sameness, values_at
from crosslens.fields import from_struct
from crosslens.internal.v1.records_pb2 import Record
from crosslens.records import fields_of, media_of
from crosslens.wiring.rpc.peers import Peers
from crosslens_gateway.search.lists.ranked import Ranked, read_records
from crosslens_gateway.search.queries.query import Query


class Groups:
    """Remembers its groups as a list grows, so that none comes up again on a later page."""

    def __init__(self, peers: Peers, query: Query) -> None:
        self._peers, self._query = peers, query
        self._leaders: dict[tuple[str, ...], Ranked] = {}

    def leaders_among(self, ranked: list[Ranked]) -> list[Ranked]:
        records, leaders = read_records(self._peers, self._query.settings.id, ranked), []
        for each in ranked:
            keys = list(self._keys(records[each.id])) if each.id in records else []
            leader = next((self._leaders[key] for key in keys if key in self._leaders), each)
            for key in keys:
                self._leaders.setdefault(key, leader)
            if leader is each:
                leaders.append(each)
            else:
                leader.grouped.append(each.id)
        return leaders

    def _keys(self, record: Record) -> Iterator[tuple[str, ...]]:
        request = self._query.request
        if request.group_by and (values := values_at(from_struct(fields_of(record)), request.group_by)):
            yield "value", *sorted(set(map(sameness, values)))
        if request.collapse_copies and (digests := [file.digest for file in media_of(record) if file.digest]):
            yield "bytes", *digests
