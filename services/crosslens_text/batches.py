"""Adds the features of its text to each part of a batch's items."""

import threading
from dataclasses import replace

from crosslens.errors import UnavailableError
from crosslens.fields import Text, weighted
from crosslens.internal.v1.records_pb2 import Batch, BatchPart
from crosslens.pieces import Kind, split
from crosslens.priority import give_way
from crosslens.signals.stored import item_extractions
from crosslens.wiring.service import Context
from crosslens.wiring.stages import Stages
from crosslens.wiring.storage.feature_cache import FeatureCache
from crosslens.words.splitting import vocabulary_of
from crosslens_text.extractors import Content, Extractor
from crosslens_text.extractors.text.terms import Terms
from crosslens_text.features import cached_features
from crosslens_text.item_parts import parts_of
from crosslens_text.listening import Listener

_TEXTS_AT_ONCE = 32


def extract_batch(
    stages: Stages[Extractor], context: Context, listener: Listener, stopping: threading.Event, batch: Batch
) -> None:
    settings, cache, tuning = batch.settings, FeatureCache(context.blobs), batch.settings.tuning
    parts = [pair for item in batch.items for pair in parts_of(context, listener, settings, item)]
    texts = []
    for extraction in item_extractions(settings, "text"):
        extractor = stages.get(extraction.steps[0], extraction.model or settings.model)
        wanting = _seen(batch, extractor.reads) if extractor.reads else parts
        wanting = [pair for pair in wanting if not (extractor.stands_in_for_pictures and _is_picture(pair[0]))]
        texts += [text for _, content in wanting for text in content.texts if isinstance(extractor, Terms)]
        for start in range(0, len(wanting), _TEXTS_AT_ONCE):
            if stopping.is_set():
                raise UnavailableError("the text service is stopping")
            give_way()
            some = wanting[start : start + _TEXTS_AT_ONCE]
            contents = [replace(content, field_sets=settings.field_sets) for _, content in some]
            features = cached_features(extractor, cache, contents, tuning)
            for (part, _), feature in zip(some, features, strict=True):
                part.features.named[extraction.name].CopyFrom(feature)
    batch.vocabulary.update(vocabulary_of(text for text, _ in weighted(texts, tuning.field_weights)))


def _seen(batch: Batch, feature: str) -> list[tuple[BatchPart, Content]]:
    """The lines that were read in each picture."""
    found = ((part, part.features.named.get(feature)) for item in batch.items for part in item.parts)
    return [
        (part, Content("", [Text((feature,), "\n".join(read.words))])) for part, read in found if read and read.words
    ]


def _is_picture(part: BatchPart) -> bool:
    return part.HasField("piece") and split(part.piece)[0] == Kind.PICTURE
