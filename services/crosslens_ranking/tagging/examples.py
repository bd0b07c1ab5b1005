"""Picks the items that a tagger learns from."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import xxhash

from crosslens import limits
from crosslens.internal.v1.points_pb2 import BrowseRequest, NearestRequest
from crosslens.internal.v1.ranking_pb2 import MarkedItems
from crosslens.internal.v1.records_pb2 import CollectionSettings, Record
from crosslens.wiring.rpc.peers import Peers
from crosslens_ranking.marks import Marks
from crosslens_ranking.stored import read_records, read_vectors, record_pages
from crosslens_ranking.taggers import Items
from crosslens_ranking.taggers.concept import NO, YES
from crosslens_ranking.tagging.collection_tagger import CollectionTagger
from crosslens_ranking.tagging.views import as_views

_MOST_ITEMS = 5000
_MOST_BYTES = 256 * limits.MEGABYTE
_POOL = 1000


class Examples(NamedTuple):
    records: Sequence[Record]
    items: Items


def concept_examples(peers: Peers, marks: Marks, tagger: CollectionTagger, marked: MarkedItems) -> Examples:
    """The labelled items, the items most like the right ones, and a fair sample of the rest."""
    settings, labels = marked.settings, dict.fromkeys(marked.right, (YES,)) | dict.fromkeys(marked.wrong, (NO,))
    sample = list(peers.points.Browse(BrowseRequest(settings=settings, limit=_POOL)).ids)
    near: list[str] = []
    if len(sample) == _POOL:
        latest = MarkedItems(
            settings=settings, right=marked.right[-limits.MARKS // 2 :], wrong=marked.wrong[-limits.MARKS // 2 :]
        )
        found = peers.points.Nearest(NearestRequest(settings=settings, probes=marks.learn(latest).probes, limit=_POOL))
        near = [item for matches in found.matches for item in matches.items]
    mixed = [item for pair in zip(near, sample, strict=False) for item in pair]
    records = read_records(peers, settings.id, list(dict.fromkeys([*labels, *mixed, *sample])))
    return _examples(
        peers, settings, tagger, records, [labels.get(each.id, ()) for each in records], len(labels) + _POOL // 4
    )


def field_examples(peers: Peers, settings: CollectionSettings, tagger: CollectionTagger) -> Examples:
    """A fair sample of the items that have the field, if it learns from those, and otherwise of all."""
    every: Iterable[Record] = (record for page in record_pages(peers, settings.id) for record in page)
    wanted = filter(tagger.given_values, every) if tagger.learns_values else every
    records = heapq.nsmallest(_MOST_ITEMS, wanted, key=lambda record: xxhash.xxh3_64_intdigest(record.id.encode()))
    values = [tagger.given_values(record) if tagger.learns_values else [] for record in records]
    counts = Counter(value for each in values for value in each)
    usual = {value.casefold(): value for value, _ in reversed(counts.most_common())}
    return _examples(
        peers, settings, tagger, records, [[usual[value.casefold()] for value in each] for each in values], 1
    )


def _examples(
    peers: Peers,
    settings: CollectionSettings,
    tagger: CollectionTagger,
    records: Sequence[Record],
    values: Sequence[Sequence[str]],
    least: int,
) -> Examples:
    """As many of the first records as there is room for."""
    ids = [record.id for record in records]
    some = (read_vectors(peers, settings, view, ids[:32]) for view in tagger.views)
    row_bytes = sum(next(iter(found.values())).nbytes for found in some if found)
    count = max(least, _MOST_BYTES // max(row_bytes, 1))
    views = as_views({view: read_vectors(peers, settings, view, ids[:count]) for view in tagger.views}, ids[:count])
    return Examples(records[:count], tagger.items(settings, records[:count], views, values[:count]))
