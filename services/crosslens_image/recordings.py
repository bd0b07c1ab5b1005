"""Reads a recording's facts, and keeps a frame of each of its shots as a thumbnail."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import Path

from crosslens import limits
from crosslens.errors import UnreadableFileError
from crosslens.fields import to_struct
from crosslens.internal.v1.records_pb2 import Record
from crosslens.wiring.children import Children
from crosslens.wiring.service import Context
from crosslens.wiring.storage.blobs import content_key
from crosslens.wiring.storage.disposal import keep_content
from crosslens.wiring.storage.feature_cache import digest_of, digest_of_file
from crosslens.wiring.storage.originals import recording_source
from crosslens_image.decoders.video_orders import break_in, describe_recording, shots_of


def read_frames(context: Context, decoders: Children, collection_id: str, record: Record) -> Iterator[None]:
    """Yields once for each of `record.frames`, as soon as it is there. A recording that is known is not read again."""
    file, blobs = record.recording, context.blobs
    if file.set_aside:
        raise UnreadableFileError(file.set_aside)
    described = record.file.HasField("found") or not record.HasField("file")
    if (
        file.digest
        and described
        and all(blobs.exists(content_key(collection_id, "thumbnails", f.digest)) for f in record.frames)
    ):
        yield from (None for _ in record.frames)
        return
    del record.frames[:]
    source = recording_source(context, collection_id, file)
    fields = decoders.call(partial(describe_recording, source))
    if record.HasField("file"):
        record.file.found.CopyFrom(to_struct(fields))
    for start, end, jpeg in decoders.stream(partial(shots_of, source, limits.FRAMES)):
        frame = record.frames.add(start_seconds=start, end_seconds=end, digest=digest_of(jpeg))
        keep_content(blobs, collection_id, "thumbnails", frame.digest, jpeg)
        yield
    file.digest = _digest(source)


def damage_in(context: Context, decoders: Children, collection_id: str, record: Record) -> str:
    """Where a recording whose frames have been read breaks off, if it does. It follows the file's name."""
    seen = record.frames[-1].end_seconds if record.frames else 0
    with suppress(UnreadableFileError):  # Its source is offline. It keeps the frames that it has.
        source = recording_source(context, collection_id, record.recording)
        if times := decoders.call(partial(break_in, source, seen)):
            reached, stated = (timedelta(seconds=round(time)) for time in times)
            return f"breaks off at {reached} of {stated}, so only that much is searched; copy or download it again"
    return ""


def _digest(source: Path | bytes) -> str:
    if isinstance(source, bytes):
        return digest_of(source)
    try:
        return digest_of_file(source)
    except OSError as error:
        raise UnreadableFileError(f"cannot be read: {error.strerror}") from None
