"""Runs features through the encoders of a collection's signals."""

from crosslens.internal.v1.records_pb2 import Batch, CollectionSettings, Tensors
from crosslens.priority import give_way
from crosslens.signals import stored_vectors
from crosslens.tensors import pack, unpack
from crosslens.wiring.stages import Stages
from crosslens_encoding.encoders import Encoder

_ENCODERS = Stages[Encoder]("crosslens_encoding.encoders")


def encode(settings: CollectionSettings, features: Tensors, *, query: bool) -> Tensors:
    """The vectors that can be made from these features, by stored name."""
    vectors = Tensors()
    for stored in stored_vectors(settings):
        if stored.vector.extractor in features.named and (stored.searched or not query):
            array = unpack(features.named[stored.vector.extractor])
            for encoder in (_ENCODERS.get(name, settings.model) for name in stored.vector.encoders):
                array = encoder.transform_query(array) if query else encoder.transform(array)
            if (vector := pack(array)).values:
                vectors.named[stored.name].CopyFrom(vector)
    return vectors


def encode_batch(batch: Batch) -> None:
    for item in batch.items:
        for part in item.parts:
            give_way()
            part.vectors.CopyFrom(encode(batch.settings, part.features, query=False))
            part.ClearField("features")
