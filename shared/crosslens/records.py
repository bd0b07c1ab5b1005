"""What an item's record comes to: its fields, its texts and its files."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePath

from google.protobuf.struct_pb2 import Struct, Value

from crosslens.field_values import values_at
from crosslens.fields import Text, from_struct, is_key, named_texts
from crosslens.internal.v1.records_pb2 import Record, StoredFile, Tensor
from crosslens.locations import FRAME
from crosslens.methods.steps import Step

# A search for "apple" is not after every photo that an iPhone took.
_NOT_WORDS_OF_A_FILE = ("camera", "date", "folder", "motion_path", "raw_path")
_NEVER_BLANK = ("number_value", "bool_value", "struct_value")

PASSAGE = ("passage",)
"""What stands for a field's name where the text is a passage of a text file."""


CONCEPTS, INFERRED = "concepts", "inferred"
"""The fields that name an item's concepts, and that hold the confidence of all that taggers gave it."""


def fields_of(record: Record) -> Struct:
    """What the user gave, and in its gaps what taggers have inferred."""
    given = given_fields(record)
    if not record.inferred:
        return given
    fields = Struct()
    for layer in given, inferred_fields(record):
        fields.MergeFrom(layer)
    return fields


def inferred_fields(record: Record) -> Struct:
    given, added, confidences, concepts = given_fields(record).fields, Struct(), Struct(), {}
    for key, inference in sorted(record.inferred.items()):
        kind, _, name = key.partition("/")
        if kind == "concept":
            concepts[name] = inference.confidence
        elif name not in record.patches.fields and is_blank(given.get(name)):
            added.fields[name].CopyFrom(inference.value)
            confidences[name] = inference.confidence
    if concepts:
        own = values_at(from_struct(Struct(fields=given)), CONCEPTS) if CONCEPTS in given else []
        added[CONCEPTS], confidences[CONCEPTS] = list(dict.fromkeys([*own, *concepts])), concepts
    if confidences and INFERRED not in given:
        added.fields[INFERRED].struct_value.CopyFrom(confidences)
    return added


def is_blank(value: Value | None) -> bool:
    kind = value.WhichOneof("kind") if value else None
    return not (value and (value.string_value.strip() or value.list_value.values or kind in _NEVER_BLANK))


def file_digest(record: Record) -> str:
    """The hash of the bytes of an item that is a file, once they have been read."""
    return next((file.digest for file in media_of(record)), "") if record.HasField("file") else ""


def given_features(record: Record) -> dict[str, Tensor]:
    return {given_feature(name): vector for name, vector in record.vectors.items()}


@lru_cache(256)
def given_feature(name: str) -> str:
    """What messages call the feature that is the user's vector of this name."""
    return str(Step("vector", (name,)))


def given_fields(record: Record) -> Struct:
    """The source's fields, under those found in the file, under the user's patches."""
    if not (record.file.found.fields or record.patches.fields):
        return record.fields
    given = Struct()
    for layer in record.fields, record.file.found, record.patches:
        given.MergeFrom(layer)
    for name, value in record.patches.fields.items():
        if value.HasField("null_value"):
            del given.fields[name]
    return given


def texts_in(record: Record) -> list[Text]:
    """What the item is found by, apart from its pictures and passages."""
    fields = from_struct(given_fields(record))
    if not record.HasField("file"):
        return named_texts(fields)
    texts = named_texts({name: value for name, value in fields.items() if name not in _NOT_WORDS_OF_A_FILE})
    return [*texts, Text(("path",), record.file.words)] if record.file.words else texts


def prose_of(texts: Sequence[Text]) -> str:
    """What a model reads of an item's own texts."""
    return "\n".join(each.text for each in texts)


def keys_in(record: Record, texts: Sequence[Text]) -> list[Text]:
    """What names the item exactly: those of its texts that do, and its id or its file's name."""
    keys = [text for text in texts if is_key(text.path)]
    if not record.HasField("file"):
        return [*keys, Text(("id",), record.id)]
    path = PurePath(record.fields.fields["path"].string_value if "path" in record.fields else "")
    # `IMG_0042` means that file, but `beach` means any beach.
    names = [path.name, path.stem] if any(map(str.isdigit, path.stem)) else [path.name]
    return [*keys, *(Text(("path",), name) for name in names)]


def media_of(record: Record) -> list[StoredFile]:
    """Its own files."""
    media = record.pictures[:]
    if record.HasField("document"):
        media.append(record.document)
    if record.HasField("recording"):
        media.append(record.recording)
    return media


def pictures_of(record: Record) -> list[StoredFile]:
    """Its pictures, and then its video's frames."""
    return [*record.pictures, *(StoredFile(location=FRAME, digest=frame.digest) for frame in record.frames)]


def passages_digest(record: Record) -> str:
    return record.document.digest or record.transcript


def lasting_key(item: str, digest: str) -> str:
    """What labels and dismissals know an item by: its file's digest, which outlasts a rename, or else its id."""
    return digest or f"id {item}"
