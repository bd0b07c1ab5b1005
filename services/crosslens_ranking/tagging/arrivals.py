"""Tags the items of a batch."""

import threading

from cachetools import LRUCache

from crosslens.errors import FailedPreconditionError
from crosslens.internal.v1.records_pb2 import Batch, BatchItem, CollectionSettings
from crosslens.priority import give_way
from crosslens.tensors import values_of
from crosslens.training import archives
from crosslens.wiring.storage.blobs import Blobs, encoders_key
from crosslens_ranking.tagging.collection_tagger import CollectionTagger
from crosslens_ranking.tagging.views import as_views


class Arrivals:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs, self._lock = blobs, threading.Lock()
        self._kept: LRUCache[tuple[str, int], CollectionTagger] = LRUCache(256)

    def __call__(self, batch: Batch) -> None:
        items = [item for item in batch.items if item.parts]
        for item in items:
            item.record.ClearField("inferred")
        for key in batch.settings.taggers:
            give_way()
            try:
                self._tag(batch.settings, key, items)
            except FailedPreconditionError as error:  # The items are worth having without it.
                for item in items:
                    item.errors.append(str(error))

    def _tag(self, settings: CollectionSettings, key: str, items: list[BatchItem]) -> None:
        tagger, heads = self._tagger(settings, key), {item.record.id: item.parts[0].vectors.named for item in items}
        vectors = {
            view: {id: values_of(named[view]) for id, named in heads.items() if view in named} for view in tagger.views
        }
        found = tagger.infer(settings, [item.record for item in items], as_views(vectors, list(heads)))
        for item, inference in zip(items, found, strict=True):
            if inference.confidence:
                item.record.inferred[key].CopyFrom(inference)

    def _tagger(self, settings: CollectionSettings, key: str) -> CollectionTagger:
        version = settings.taggers[key]
        with self._lock:
            if (settings.id, version.version) not in self._kept:
                tagger = CollectionTagger(key, version)
                saved = self._blobs.read(encoders_key(settings.id, version.version))
                archives.load(tagger.learners, saved, tagger.name, "save or make it again")
                self._kept[settings.id, version.version] = tagger
            return self._kept[settings.id, version.version]
