"""Adds the features of each item's text to its head part."""

from collections.abc import Sequence

from crosslens.fields import from_struct, texts_of
from crosslens.internal.v1.records_pb2 import Batch, Tensor
from crosslens.signals import extractors
from crosslens.tensors import pack
from crosslens.wiring.feature_cache import FeatureCache, digest_of
from crosslens.wiring.stages import Stages
from crosslens_text.extractors import Extractor


def extract_batch(stages: Stages[Extractor], cache: FeatureCache, batch: Batch) -> None:
    texts = [(item, "\n".join(texts_of(from_struct(item.record.fields)))) for item in batch.items]
    heads = [(item.parts[0] if item.parts else item.parts.add(), text) for item, text in texts if text]
    for name in extractors(batch.settings, "text"):
        extractor = stages.get(name, batch.settings.model)
        wanting = [pair for pair in heads if not (extractor.stands_in_for_pictures and pair[0].HasField("picture"))]
        for (head, _), feature in zip(wanting, _features(extractor, cache, [text for _, text in wanting]), strict=True):
            head.features.named[name].CopyFrom(feature)


def _features(extractor: Extractor, cache: FeatureCache, texts: Sequence[str]) -> list[Tensor]:
    version = extractor.version
    known = {text: cache.get(version, digest_of(text.encode())) for text in texts} if version else {}
    features = {text: feature for text, feature in known.items() if feature}
    if missing := [text for text in dict.fromkeys(texts) if text not in features]:
        for text, array in zip(missing, extractor.extract(missing), strict=True):
            features[text] = pack(array)
            if version:
                cache.put(version, digest_of(text.encode()), features[text])
    return [features[text] for text in texts]
