"""Adds the features of each item's text to its head part, and gives it a part for each passage."""

import threading
from collections.abc import Sequence
from dataclasses import replace

from crosslens import limits
from crosslens.errors import FailedPreconditionError, InvalidArgumentError, UnavailableError, UnreadableFileError
from crosslens.fields import Text, to_struct, weighted
from crosslens.internal.v1.records_pb2 import Batch, BatchItem, BatchPart, CollectionSettings, Passages, Tensor
from crosslens.pieces import Kind, piece_of, split
from crosslens.priority import give_way
from crosslens.records import PASSAGE, keys_in, prose_of, texts_in
from crosslens.signals.defaults import SOUND
from crosslens.signals.stored import item_extractions
from crosslens.tensors import pack
from crosslens.v1.collections_pb2 import Tuning
from crosslens.wiring.service import Context
from crosslens.wiring.stages import Stages
from crosslens.wiring.storage.blobs import content_key
from crosslens.wiring.storage.feature_cache import FeatureCache, digest_of
from crosslens.wiring.storage.originals import name_of, read_original
from crosslens.words.splitting import vocabulary_of
from crosslens_text.extractors import Content, Extractor
from crosslens_text.extractors.text.terms import Terms
from crosslens_text.listening import Listener
from crosslens_text.passages import split_passages

_TEXTS_AT_ONCE = 32


def extract_batch(
    stages: Stages[Extractor], context: Context, listener: Listener, stopping: threading.Event, batch: Batch
) -> None:
    settings, cache, tuning = batch.settings, FeatureCache(context.blobs), batch.settings.tuning
    parts = [pair for item in batch.items for pair in _parts(context, listener, settings, item)]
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


def _parts(
    context: Context, listener: Listener, settings: CollectionSettings, item: BatchItem
) -> list[tuple[BatchPart, Content]]:
    """The head's comes first."""
    record = item.record
    passages = _passages(context, settings.id, item) if record.HasField("document") else []
    sound = None
    if record.recording.digest:
        passages, sound = _listen(listener, settings, item)
    own = texts_in(record)
    keys = keys_in(record, own)
    contents = [Content(passage, [Text(PASSAGE, passage)]) for passage in passages]
    if contents and not item.parts:
        # The model reads only so far, so it gets a passage without the words that are added to the first.
        contents[0], parts = Content(passages[0], [*own, *contents[0].texts], keys), []
    elif item.parts or sound or (own and not (record.HasField("file") and item.errors and not record.recording.digest)):
        parts = [(item.parts[0] if item.parts else item.parts.add(), Content(prose_of(own), own, keys))]
    else:
        # A file that cannot be read is a failure, not an item that is found by its name. So is a bare id.
        return []
    parts += [(item.parts.add(piece=piece_of(Kind.PASSAGE, n)), content) for n, content in enumerate(contents)]
    if sound:
        item.parts[0].features.named[SOUND.name].CopyFrom(sound)
    return parts


def _listen(listener: Listener, settings: CollectionSettings, item: BatchItem) -> tuple[list[str], Tensor | None]:
    """A video is worth having without its sound."""
    passages, sound = [], None
    try:
        if item_extractions(settings, "text"):
            passages = list(listener.passages(settings.id, item.record, item.errors).texts)
        if item_extractions(settings, "sound"):
            sound = listener.sound(settings.id, item.record)
    except (UnreadableFileError, FailedPreconditionError, InvalidArgumentError) as error:
        item.errors.append(f"the sound of {name_of(item.record.recording)} is left out: {error}")
    return passages, sound if sound and sound.values else None


def _seen(batch: Batch, feature: str) -> list[tuple[BatchPart, Content]]:
    """The lines that were read in each picture."""
    found = ((part, part.features.named.get(feature)) for item in batch.items for part in item.parts)
    return [
        (part, Content("", [Text((feature,), "\n".join(read.words))])) for part, read in found if read and read.words
    ]


def _is_picture(part: BatchPart) -> bool:
    return part.HasField("piece") and split(part.piece)[0] == Kind.PICTURE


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
