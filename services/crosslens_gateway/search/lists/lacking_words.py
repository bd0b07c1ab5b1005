"""Asks whether hits' pictures show the words of a query that their texts lack, as "cat" for a "Tabby poster"."""

import threading
from collections import defaultdict
from collections.abc import Iterable

from cachetools import LRUCache, cached

from crosslens.internal.v1.points_pb2 import Probe, ScoreRequest
from crosslens.internal.v1.records_pb2 import CollectionSettings, Tensor
from crosslens.internal.v1.text_pb2 import ExtractTextRequest
from crosslens.signals.defaults import PICTURE_EMBEDDING, TEXT_EMBEDDING
from crosslens.wiring.rpc.peers import Peers
from crosslens_gateway.search.lists.ranked import Ranked
from crosslens_gateway.search.queries.choosing import only
from crosslens_gateway.search.queries.cosines import bar_for_pictures
from crosslens_gateway.search.queries.query import Query


def settle(peers: Peers, query: Query, hits: Iterable[Ranked]) -> None:
    """Make confident those that do. It costs a run of the model, so it waits until a hit's verdict is wanted."""
    lacking: dict[str, dict[str, Ranked]] = defaultdict(dict)
    for hit in hits:
        if hit.lacking and not hit.confident:
            lacking[hit.lacking][hit.id] = hit
    if not lacking:
        return
    of_model = (probe.stored for probe in query.probes if probe.stored.signal.shared_space)
    stored = next(each for each in of_model if each.vector.extraction == PICTURE_EMBEDDING)
    settings = only(query.settings, [stored.signal_name])
    with query.omissions.allow(settings.signals):
        tasks = [
            ScoreRequest.Task(probe=Probe(vector=stored.name, query=_embedding(peers, settings, words)), items=some)
            for words, some in lacking.items()
        ]
        scored = peers.points.Score(ScoreRequest(settings=settings, tasks=tasks)).matches
        for (words, some), matches in zip(lacking.items(), scored, strict=True):
            for item, cosine in zip(matches.items, matches.scores, strict=True):
                some[item].confident |= cosine > bar_for_pictures(words)


@cached(LRUCache(1024), key=lambda _, settings, words: (settings.id, settings.model, words), lock=threading.Lock())
def _embedding(peers: Peers, settings: CollectionSettings, words: str) -> Tensor:
    """Many queries leave the same word or two, such as a colour."""
    found = peers.text.ExtractText(ExtractTextRequest(text=words, settings=settings, typed=True, mended=True))
    embedding: Tensor = found.features.named[TEXT_EMBEDDING.name]
    return embedding
