"""Runs features through the encoders of a collection's signals."""

import logging
import threading

from cachetools import LRUCache

from crosslens.errors import FailedPreconditionError
from crosslens.internal.v1.records_pb2 import Batch, BatchItem, BatchPart, CollectionSettings, Tensor, Tensors
from crosslens.pieces import GRID, Kind, piece_of
from crosslens.priority import give_way
from crosslens.records import given_feature
from crosslens.signals.stored import StoredVector, asked_by, written_vectors
from crosslens.tensors import descriptors_of, pack, unpack_feature, values_of
from crosslens.training import archives
from crosslens.wiring.storage.blobs import Blobs, encoders_key
from crosslens_encoding.encoders.chain import Use
from crosslens_encoding.encoders.signal_encoders import SignalEncoders

logger = logging.getLogger(__name__)


class Vectors:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self._kept: LRUCache[object, SignalEncoders] = LRUCache(128)
        self._lock = threading.Lock()

    def of_query(self, settings: CollectionSettings, features: Tensors) -> Tensors:
        """The vectors that can be made from these features, by stored name."""
        vectors = Tensors()
        for stored, asking in asked_by(settings, features.named):
            across = asking.medium != stored.signal.asker(stored.vector).medium
            use: Use = "transform_across" if across else "transform_query"
            self._add(vectors, settings, stored, features.named[asking.name], use)
        return vectors

    def encode_batch(self, batch: Batch) -> None:
        for item in batch.items:
            if item.record.vectors:
                head = item.parts[0] if item.parts else item.parts.add()
                for name in item.record.vectors:
                    head.features.named[given_feature(name)].CopyFrom(item.record.vectors[name])
                item.record.ClearField("vectors")  # No later stage reads them there.
        present = {name for item in batch.items for part in item.parts for name in part.features.named}
        for stored in written_vectors(batch.settings):
            for item in batch.items if stored.vector.extraction.name in present else ():
                give_way()
                self._encode_item(batch.settings, stored, item)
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

    def _encode_item(self, settings: CollectionSettings, stored: StoredVector, item: BatchItem) -> None:
        """A signal that fails does not take the item's other signals with it."""
        feature = stored.vector.extraction.name
        try:
            for part in list(item.parts):
                if feature in part.features.named and stored.vector.spread:
                    _spread(item, part, stored, stored.vector.spread)
                elif feature in part.features.named:
                    self._add(part.vectors, settings, stored, part.features.named[feature], "transform")
        except FailedPreconditionError as error:
            item.errors.append(str(error))
        except (ArithmeticError, ValueError, IndexError) as error:
            logger.exception("%s failed on %s", stored.name, item.record.id)
            item.errors.append(f'the signal "{stored.signal_name}" failed: {error}')

    def _add(
        self, vectors: Tensors, settings: CollectionSettings, stored: StoredVector, feature: Tensor, use: Use
    ) -> None:
        """A feature that says nothing, as a blank picture's keypoints, gives no vector."""
        if not feature.values:
            return
        made_by = stored.vector if use == "transform" else stored.signal.asker(stored.vector)
        vector = pack(self.encoders(settings, stored).encode(made_by, unpack_feature(feature), use))
        vector.ClearField("words")
        if stored.vector.norm or values_of(vector).any():
            vectors.named[stored.name].CopyFrom(vector)


def _spread(item: BatchItem, part: BatchPart, stored: StoredVector, kind: Kind) -> None:
    found = descriptors_of(part.features.named[stored.vector.extraction.name])
    before = part.piece * GRID**2 if kind == Kind.REGION else 0
    for number, (row, place) in enumerate(zip(found.rows, found.places, strict=True)):
        holder = item.parts.add(piece=piece_of(kind, before + int(place[0]))) if number else part
        holder.vectors.named[stored.name].CopyFrom(pack(row))
