"""How a new record relates to the one before it. Plain functions over messages."""

import numpy as np
from google.protobuf.struct_pb2 import Struct

from crosslens.internal.v1.records_pb2 import Inference, Record, StoredFile
from crosslens.locations import OFFLINE, blob_key
from crosslens.records import INFERRED, inferred_fields, media_of, texts_in
from crosslens.tensors import pack
from crosslens.v1.items_pb2 import Patch


def succeed(old: Record, given: Record) -> Record:
    """The record that follows `old`, keeping what is known of files that did not change.

    A source that is read again also keeps the user's patches, except in fields that the source itself has changed.
    """
    new = _copy(given)
    known = {_identity(file): file for file in _files(old)}
    known |= {(file.location, OFFLINE): file for file in _files(old) if file.digest}
    for file in _files(new):
        if same := known.get(_identity(file)):
            confined = file.confined and same.confined
            file.CopyFrom(same)
            file.confined = confined
    if new.HasField("file") and old.file.HasField("found") and same_files(old, new):
        new.file.found.CopyFrom(old.file.found)
    if new.recording.digest:
        new.frames.extend(old.frames)
        new.transcript = old.transcript if same_files(old, new) else ""
    for name, value in old.patches.fields.items() if given.source else ():
        if new.HasField("file") or old.fields.fields.get(name) == given.fields.fields.get(name):
            new.patches.fields[name].CopyFrom(value)
    if given.source:
        _take_vectors(new, old)
    elif INFERRED in given.fields:  # An item that is put back as it was read does not make its guesses the user's.
        for name, value in inferred_fields(old).fields.items():
            if given.fields.fields.get(name) == value:
                del new.fields.fields[name]
                new.fields.MergeFrom(Struct(fields={n: v for n, v in old.fields.fields.items() if n == name}))
    for key, inference in old.inferred.items():
        new.inferred[key].CopyFrom(inference)
    return new


def inherit(former: Record, heir: Record) -> Record:
    """The heir with what the user gave the former item, and with what is known of its file if that only moved."""
    new = _copy(heir)
    for name in former.patches.fields.keys() - heir.patches.fields.keys():
        new.patches.fields[name].CopyFrom(former.patches.fields[name])
    _take_vectors(new, former)
    stamps = [[file.stamp for file in _files(record)] for record in (former, new)]
    if former.file.HasField("found") and stamps[0] == stamps[1]:
        new.file.found.CopyFrom(former.file.found)
        for file, moved in zip(_files(new), _files(former), strict=True):
            file.digest = moved.digest
        _take_moments(new, former)
    return new


def infer(old: Record, key: str, inference: Inference) -> Record:
    new = _copy(old)
    new.inferred[key].CopyFrom(inference)
    if not inference.confidence:
        del new.inferred[key]
    return new


def patch(old: Record, changes: Patch) -> Record:
    new = _copy(old)
    for name, vector in changes.vectors.items():
        new.vectors[name].CopyFrom(pack(np.array(vector.values, np.float32)))
        if not vector.values:
            del new.vectors[name]
    for name, value in changes.fields.fields.items():
        if old.source:
            new.patches.fields[name].CopyFrom(value)
        elif not value.HasField("null_value"):
            new.fields.fields[name].CopyFrom(value)
        elif name in new.fields.fields:
            del new.fields.fields[name]
    return new


def learn(record: Record, worked_on: Record) -> None:
    """Take into a record what the services found out about it."""
    _take_moments(record, worked_on)
    record.ClearField("inferred")
    record.MergeFrom(Record(inferred=worked_on.inferred))
    for file, read in zip(media_of(record), media_of(worked_on), strict=True):
        file.digest, file.set_aside = read.digest, read.set_aside
    if worked_on.file.HasField("found"):
        record.file.found.CopyFrom(worked_on.file.found)


def same_files(old: Record, new: Record) -> bool:
    return old.file.unheard == new.file.unheard and list(map(_identity, _files(old))) == list(
        map(_identity, _files(new))
    )


def same_item(old: Record, new: Record) -> bool:
    """Whether a search could not tell the two apart."""
    same_fields = (old.fields, old.patches, old.file.words) == (new.fields, new.patches, new.file.words)
    return same_fields and old.vectors == new.vectors and same_files(old, new)


def same_vectors(old: Record, new: Record) -> bool:
    return same_files(old, new) and old.vectors == new.vectors and texts_in(old) == texts_in(new)


def blob_keys(record: Record | None) -> set[str]:
    return {key for file in (media_of(record) if record else ()) if (key := blob_key(file.location))}


def _take_moments(new: Record, old: Record) -> None:
    del new.frames[:]
    new.frames.extend(old.frames)
    new.transcript = old.transcript


def _take_vectors(new: Record, old: Record) -> None:
    for name in old.vectors.keys() - new.vectors.keys():
        new.vectors[name].CopyFrom(old.vectors[name])


def _files(record: Record) -> list[StoredFile]:
    return [*media_of(record), *record.file.sidecars]


def _identity(file: StoredFile) -> tuple[str, str]:
    """Each upload gets a new blob, and only its stamp tells whether it is the same picture."""
    return "" if blob_key(file.location) else file.location, file.stamp


def _copy(record: Record) -> Record:
    copy = Record()
    copy.CopyFrom(record)
    copy.fields.SetInParent()
    return copy
