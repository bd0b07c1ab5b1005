"""What an item's record comes to: its fields, its texts and its files."""

from google.protobuf.struct_pb2 import Struct

from crosslens.fields import from_struct, texts_of
from crosslens.internal.v1.records_pb2 import Record, StoredFile

# A search for "apple" is not after every photo that an iPhone took.
_NOT_WORDS_OF_A_FILE = ("camera", "date", "folder", "raw_path")


def fields_of(record: Record) -> Struct:
    """The source's fields, under those found in the file, under the user's patches."""
    if not (record.file.found.fields or record.patches.fields):
        return record.fields
    layers = {**record.fields.fields, **record.file.found.fields, **record.patches.fields}
    hidden = {name for name, value in record.patches.fields.items() if value.HasField("null_value")}
    return Struct(fields={name: value for name, value in layers.items() if name not in hidden})


def texts_in(record: Record) -> list[str]:
    """What the item is found by, apart from its pictures and passages."""
    fields = from_struct(fields_of(record))
    if not record.HasField("file"):
        return texts_of(fields)
    texts = texts_of({name: value for name, value in fields.items() if name not in _NOT_WORDS_OF_A_FILE})
    return [*texts, record.file.words] if record.file.words else texts


def media_of(record: Record) -> list[StoredFile]:
    return [*record.pictures, record.document] if record.HasField("document") else list(record.pictures)
