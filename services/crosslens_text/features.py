"""The features of texts, from the cache where their extractor has a version."""

from collections.abc import Sequence

from crosslens.internal.v1.records_pb2 import Tensor
from crosslens.tensors import pack
from crosslens.v1.collections_pb2 import Tuning
from crosslens.wiring.storage.feature_cache import FeatureCache, digest_of
from crosslens_text.extractors import Content, Extractor


def cached_features(
    extractor: Extractor, cache: FeatureCache, contents: Sequence[Content], tuning: Tuning
) -> list[Tensor]:
    if not (version := extractor.version):
        return [pack(array) for array in extractor.extract(contents, tuning)]
    distinct = {content.prose: content for content in contents}
    features = {prose: feature for prose in distinct if (feature := cache.get(version, digest_of(prose.encode())))}
    if missing := [content for prose, content in distinct.items() if prose not in features]:
        for content, array in zip(missing, extractor.extract(missing, tuning), strict=True):
            features[content.prose] = pack(array)
            cache.put(version, digest_of(content.prose.encode()), features[content.prose])
    return [features[content.prose] for content in contents]
