"""How a new record relates to the one before it. Plain functions over messages."""

from google.protobuf.struct_pb2 import Struct

from crosslens.fields import from_struct, texts_of
from crosslens.internal.v1.records_pb2 import Record
from crosslens.locations import blob_key


def succeed(old: Record, given: Record) -> Record:
    """The record that follows `old`, keeping what is known of pictures that did not change.

    A source that is read again also keeps the user's patches, except in fields that the source itself has changed.
    """
    new = _copy(given)
    known = {(_place(picture.location), picture.stamp): picture for picture in old.pictures}
    for picture in new.pictures:
        picture.CopyFrom(known.get((_place(picture.location), picture.stamp), picture))
    if given.source and old.HasField("source_fields"):
        before, patched, now = old.source_fields.fields, old.fields.fields, given.fields.fields
        for name in {*before, *patched}:
            if before.get(name) == now.get(name):
                _set(new.fields, name, old.fields)
        new.source_fields.CopyFrom(given.fields)
    return new


def patch(old: Record, changes: Struct) -> Record:
    new = _copy(old)
    if old.source and not old.HasField("source_fields"):
        new.source_fields.CopyFrom(old.fields)
    for name, value in changes.fields.items():
        _set(new.fields, name, Struct() if value.HasField("null_value") else changes)
    return new


def same_vectors(old: Record, new: Record) -> bool:
    if old.pictures != new.pictures:
        return False
    return old.fields == new.fields or texts_of(from_struct(old.fields)) == texts_of(from_struct(new.fields))


def blob_keys(record: Record | None) -> set[str]:
    return {key for picture in (record.pictures if record else ()) if (key := blob_key(picture.location))}


def _place(location: str) -> str:
    """Each upload gets a new blob, and only its stamp tells whether it is the same picture."""
    return "" if blob_key(location) else location


def _set(fields: Struct, name: str, source: Struct) -> None:
    if name in source.fields:
        fields.fields[name].CopyFrom(source.fields[name])
    elif name in fields.fields:
        del fields.fields[name]


def _copy(record: Record) -> Record:
    copy = Record()
    copy.CopyFrom(record)
    copy.fields.SetInParent()
    return copy
