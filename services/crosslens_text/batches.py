"""Adds the features of each item's text to its head part, and gives a text file a part for each passage."""

import threading
from collections.abc import Sequence

from crosslens import limits
from crosslens.errors import UnavailableError
from crosslens.fields import to_struct
from crosslens.internal.v1.records_pb2 import Batch, BatchItem, BatchPart, Passages, Tensor
from crosslens.priority import give_way
from crosslens.records import texts_in
from crosslens.signals import extractors
from crosslens.tensors import pack
from crosslens.wiring.blobs import content_key
from crosslens.wiring.feature_cache import FeatureCache, digest_of
from crosslens.wiring.originals import UnreadableFileError, name_of, read_original
from crosslens.wiring.service import Context
from crosslens.wiring.stages import Stages
from crosslens_text.extractors import Extractor
from crosslens_text.passages import split_passages

_TEXTS_AT_ONCE = 32


def extract_batch(stages: Stages[Extractor], context: Context, stopping: threading.Event, batch: Batch) -> None:
    texts = [pair for item in batch.items for pair in _parts(context, batch.settings.id, item)]
    cache = FeatureCache(context.blobs)
    for name in extractors(batch.settings, "text"):
        extractor = stages.get(name, batch.settings.model)
        wanting = [pair for pair in texts if not (extractor.stands_in_for_pictures and pair[0].HasField("picture"))]
        for start in range(0, len(wanting), _TEXTS_AT_ONCE):
            if stopping.is_set():
                raise UnavailableError("the text service is stopping")
            give_way()
            some = wanting[start : start + _TEXTS_AT_ONCE]
            # The model reads only so far, so it gets a passage without the words that are added to the first.
            read = [passage or text if extractor.stands_in_for_pictures else text for _, text, passage in some]
            for (part, _, _), feature in zip(some, _features(extractor, cache, read), strict=True):
                part.features.named[name].CopyFrom(feature)


def _parts(context: Context, collection_id: str, item: BatchItem) -> list[tuple[BatchPart, str, str]]:
    """Each part that has text, with all of that text, and with its passage alone."""
    passages = _passages(context, collection_id, item) if item.record.HasField("document") else []
    own = "\n".join(texts_in(item.record))
    if passages:
        texts = [f"{own}\n{passages[0]}", *passages[1:]]
        return [(item.parts.add(passage=n), text, passages[n]) for n, text in enumerate(texts)]
    # A file that cannot be read is a failure, not an item that is found by its name.
    if not own or (item.record.HasField("file") and item.errors):
        return []
    return [(item.parts[0] if item.parts else item.parts.add(), own, "")]


def _passages(context: Context, collection_id: str, item: BatchItem) -> list[str]:
    file = item.record.document
    if file.digest and (kept := context.blobs.read(content_key(collection_id, "passages", file.digest))):
        return list(Passages.FromString(kept).texts)
    from crosslens_text.documents import read_document  # Only text files pay for the parsers' import.

    try:
        data = read_original(context, collection_id, file, limits.DOCUMENT_BYTES)
        document = read_document(data, file.location)
    except UnreadableFileError as error:
        file.digest = ""
        item.errors.append(f"text {name_of(file)} {error}")
        return []
    passages = split_passages(document.text) or [document.title or name_of(file).strip('"')]
    kept = Passages(texts=passages).SerializeToString()
    file.digest = digest_of(data)
    context.blobs.write(content_key(collection_id, "passages", file.digest), kept, durable=True)
    item.record.file.found.CopyFrom(to_struct({"title": document.title} if document.title else {}))
    return passages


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
