"""Runs features through the encoders of a collection's signals."""

import logging
import threading
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from cachetools import LRUCache

from crosslens.errors import FailedPreconditionError
from crosslens.internal.v1.records_pb2 import Batch, BatchItem, BatchPart, CollectionSettings, Tensors
from crosslens.pieces import GRID, Kind, piece_of
from crosslens.priority import give_way
from crosslens.records import given_feature
from crosslens.signals.stored import StoredVector, asked_by, written_vectors
from crosslens.tensors import Array, descriptors_of, pack, unpack_feature, values_of
from crosslens.training import archives
from crosslens.wiring.storage.blobs import Blobs, encoders_key
from crosslens_encoding.encoders.chain import Use
from crosslens_encoding.encoders.signal_encoders import SignalEncoders

logger = logging.getLogger(__name__)

_Part = tuple[BatchItem, BatchPart]


class Vectors:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self._kept: LRUCache[object, SignalEncoders] = LRUCache(128)
        self._lock = threading.Lock()

    def of_query(self, settings: CollectionSettings, features: Tensors) -> Tensors:
        """The vectors that can be made from these features, by stored name."""
        vectors = Tensors()
        for stored, asking in asked_by(settings, features.named):
            asker, feature = stored.signal.asker(stored.vector), features.named[asking.name]
            use: Use = "transform_query" if asking.medium == asker.medium else "transform_across"
            if feature.values:
                _keep(vectors, stored, self.encoders(settings, stored).encode(asker, unpack_feature(feature), use))
        return vectors

    def encode_batch(self, batch: Batch) -> None:
        for item in batch.items:
            if item.record.vectors:
                head = item.parts[0] if item.parts else item.parts.add()
                for name in item.record.vectors:
                    head.features.named[given_feature(name)].CopyFrom(item.record.vectors[name])
                item.record.ClearField("vectors")  # No later stage reads them there.
        having = defaultdict[str, list[_Part]](list)
        for item in batch.items:
            for part in item.parts:
                for name, feature in part.features.named.items():
                    if feature.values:  # One that says nothing, as a blank picture's keypoints, gives no vector.
                        having[name].append((item, part))
        for stored in written_vectors(batch.settings):
            parts = having[stored.vector.extraction.name]
            if stored.vector.spread:
                for item, part in parts:
                    _spread(item, part, stored, stored.vector.spread)
            elif parts:
                self._encode(batch.settings, stored, parts)
        for item in batch.items:
            for part in item.parts:
                part.ClearField("features")

    def encoders(self, settings: CollectionSettings, stored: StoredVector) -> SignalEncoders:
        model = stored.vector.extraction.model or settings.model
        key = (settings.id, stored.version) if stored.signal.trained else (model, stored.signal)
        with self._lock:
            if key not in self._kept:
                encoders, name = SignalEncoders(stored.signal, model), stored.signal_name
                if stored.signal.trained:
                    saved = self._blobs.read(encoders_key(settings.id, stored.version))
                    archives.load(encoders.learners, saved, name, f"mend it with: crosslens signals train {name}")
                self._kept[key] = encoders
            return self._kept[key]

    def _encode(self, settings: CollectionSettings, stored: StoredVector, parts: Sequence[_Part]) -> None:
        """A signal that fails on an item takes neither that item's other signals with it, nor the other items."""
        features = (unpack_feature(part.features.named[stored.vector.extraction.name]) for _, part in parts)
        try:
            made = self.encoders(settings, stored).encode_all(stored.vector, features)
            for (_, part), vector in zip(parts, made, strict=True):
                _keep(part.vectors, stored, vector)
                give_way()
        except (FailedPreconditionError, ArithmeticError, ValueError, IndexError) as error:
            if len(by_item := [list(own) for _, own in groupby(parts, lambda pair: pair[0].record.id)]) > 1:
                for own in by_item:
                    self._encode(settings, stored, own)
            elif isinstance(error, FailedPreconditionError):
                parts[0][0].errors.append(str(error))
            else:
                logger.exception("%s failed on %s", stored.name, parts[0][0].record.id)
                parts[0][0].errors.append(f'the signal "{stored.signal_name}" failed: {error}')


def _keep(vectors: Tensors, stored: StoredVector, made: Array) -> None:
    vector = pack(made)
    vector.ClearField("words")
    if stored.vector.norm or values_of(vector).any():
        vectors.named[stored.name].CopyFrom(vector)


def _spread(item: BatchItem, part: BatchPart, stored: StoredVector, kind: Kind) -> None:
    found = descriptors_of(part.features.named[stored.vector.extraction.name])
    before = part.piece * GRID**2 if kind == Kind.REGION else 0
    for number, (row, place) in enumerate(zip(found.rows, found.places, strict=True)):
        holder = item.parts.add(piece=piece_of(kind, before + int(place[0]))) if number else part
        holder.vectors.named[stored.name].CopyFrom(pack(row))
