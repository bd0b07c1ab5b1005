"""Gives an item its parts: a head, and one for each passage of its text file or of what its recording says."""

from crosslens import limits
from crosslens.errors import FailedPreconditionError, InvalidArgumentError, UnreadableFileError
from crosslens.fields import Text, to_struct
from crosslens.internal.v1.records_pb2 import BatchItem, BatchPart, CollectionSettings, Passages, Tensor
from crosslens.pieces import Kind, piece_of
from crosslens.records import PASSAGE, keys_in, texts_in
from crosslens.signals.defaults import SOUND
from crosslens.signals.stored import item_extractions
from crosslens.wiring.service import Context
from crosslens.wiring.storage.blobs import content_key
from crosslens.wiring.storage.disposal import keep_content
from crosslens.wiring.storage.feature_cache import digest_of
from crosslens.wiring.storage.originals import name_of, read_original
from crosslens_text.extractors import Content
from crosslens_text.listening import Listener
from crosslens_text.passages import split_passages


def parts_of(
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
        parts = [
            (item.parts[0] if item.parts else item.parts.add(), Content("\n".join(t.text for t in own), own, keys))
        ]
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
    keep_content(context.blobs, collection_id, "passages", file.digest, kept)
    item.record.file.found.CopyFrom(to_struct({"title": document.title} if document.title else {}))
    return passages
