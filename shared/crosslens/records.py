"""What an item's record comes to: its fields, its texts and its files."""

from collections.abc import Sequence
from pathlib import PurePath

from google.protobuf.struct_pb2 import Struct

from crosslens.fields import Text, from_struct, is_key, named_texts
from crosslens.internal.v1.records_pb2 import Record, StoredFile

# A search for "apple" is not after every photo that an iPhone took.
_NOT_WORDS_OF_A_FILE = ("camera", "date", "folder", "raw_path")

PASSAGE = ("passage",)
"""What stands for a field's name where the text is a passage of a text file."""


def fields_of(record: Record) -> Struct:
    """The source's fields, under those found in the file, under the user's patches."""
    if not (record.file.found.fields or record.patches.fields):
        return record.fields
    layers = {**record.fields.fields, **record.file.found.fields, **record.patches.fields}
    hidden = {name for name, value in record.patches.fields.items() if value.HasField("null_value")}
    return Struct(fields={name: value for name, value in layers.items() if name not in hidden})


def texts_in(record: Record) -> list[Text]:
    """What the item is found by, apart from its pictures and passages."""
    fields = from_struct(fields_of(record))
    if not record.HasField("file"):
        return named_texts(fields)
    texts = named_texts({name: value for name, value in fields.items() if name not in _NOT_WORDS_OF_A_FILE})
    return [*texts, Text(("path",), record.file.words)] if record.file.words else texts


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
    return [*record.pictures, record.document] if record.HasField("document") else list(record.pictures)
