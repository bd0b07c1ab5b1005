"""Hears recordings in a child process: what is said, by subtitles or by Whisper, and how they sound."""

from collections.abc import Iterable, Iterator, MutableSequence
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from crosslens import limits
from crosslens.errors import InvalidArgumentError, UnreadableFileError
from crosslens.extras import has_extra
from crosslens.internal.v1.records_pb2 import Passages, Record, Tensor
from crosslens.norms import unit_length
from crosslens.tensors import Dense, Descriptors, pack
from crosslens.wiring.children import Children
from crosslens.wiring.service import Context
from crosslens.wiring.storage.blobs import content_key
from crosslens.wiring.storage.disposal import keep_content
from crosslens.wiring.storage.feature_cache import FeatureCache, digest_of
from crosslens.wiring.storage.originals import name_of, read_original, recording_source
from crosslens_text.audio import Spoken

if TYPE_CHECKING:
    from crosslens_text.audio.transcription import Transcriber

type Source = Path | bytes

_PATIENCE_SECONDS = 1800
"""Hours of music give no passage, and the first use downloads the model."""
_QUERY_PASSAGES, _QUERY_WINDOWS = 2, 12


class Listener:
    def __init__(self, context: Context) -> None:
        self._context, self._cache = context, FeatureCache(context.blobs)
        self._for_items = Children(most=1, idle_seconds=20, patience=_PATIENCE_SECONDS)
        self._for_queries = Children(most=1, idle_seconds=600, patience=_PATIENCE_SECONDS, nice=False)

    def passages(self, collection_id: str, record: Record, errors: MutableSequence[str]) -> Passages:
        """It also sets `record.transcript`, and adds to `errors` for subtitles that have to be passed over."""
        blobs, passages = self._context.blobs, _packed(self._subtitles(collection_id, record, errors))
        if record.transcript and (kept := blobs.read(content_key(collection_id, "passages", record.transcript))):
            return Passages.FromString(kept)
        if not passages.texts:
            passages = self._heard(collection_id, record)
        kept = passages.SerializeToString()
        record.transcript = digest_of(kept) if passages.texts else ""
        if record.transcript:
            keep_content(blobs, collection_id, "passages", record.transcript, kept)
        return passages

    def sound(self, collection_id: str, record: Record) -> Tensor:
        from crosslens_text.audio.sound import VERSION

        version, digest = f"sound/{VERSION}", record.recording.digest
        if (feature := self._cache.get(version, digest)) is None:
            source = recording_source(self._context, collection_id, record.recording)
            windows = list(self._for_items.stream(partial(_windows, source)))
            places = np.array([(start, end, 0, 0) for start, end, _ in windows], np.float32)
            feature = pack(Descriptors(np.array([row for _, _, row in windows]), places)) if windows else Tensor()
            self._cache.put(version, digest, feature)
        return feature

    def query_text(self, data: bytes) -> str:
        return " ".join(text for _, _, text in self._for_queries.stream(partial(_said, data, _QUERY_PASSAGES)))

    def query_sound(self, data: bytes) -> Dense | None:
        rows = [row for _, _, row in self._for_queries.stream(partial(_windows, data, _QUERY_WINDOWS))]
        return unit_length(np.mean(rows, axis=0)) if rows else None

    def stop_working(self) -> None:
        self._for_items.close()

    def close(self) -> None:
        self._for_queries.close()

    def _subtitles(self, collection_id: str, record: Record, errors: MutableSequence[str]) -> Iterator[Spoken]:
        for sidecar in record.file.sidecars:
            try:
                data = read_original(self._context, collection_id, sidecar, limits.SIDECAR_BYTES)
                yield from self._for_items.call(partial(_from_file, data))
            except InvalidArgumentError as error:
                errors.append(f"subtitles {name_of(sidecar)} {error.reason}")
            except UnreadableFileError as error:
                if not record.transcript:  # Otherwise their source is only offline.
                    errors.append(f"subtitles {name_of(sidecar)} {error}")

    def _heard(self, collection_id: str, record: Record) -> Passages:
        from crosslens_text.audio.transcription import VERSION

        version, digest = f"transcript/{VERSION if has_extra('speech') else 'subtitles'}", record.recording.digest
        if (kept := self._cache.get(version, digest)) is None:
            source = recording_source(self._context, collection_id, record.recording)
            kept = Tensor(values=_packed(self._for_items.stream(partial(_said, source))).SerializeToString())
            self._cache.put(version, digest, kept)
        return Passages.FromString(kept.values)


def _packed(said: Iterable[Spoken]) -> Passages:
    starts, ends, texts = zip(*said, strict=True) if (said := list(said)) else ((), (), ())
    return Passages(texts=texts, start_seconds=starts, end_seconds=ends)


def _said(source: Source, most: int | None = None) -> Iterator[Spoken]:
    from crosslens_text.audio.subtitles import embedded

    said = embedded(source) or (_transcriber().transcribe(source) if has_extra("speech") else [])
    return islice(said, most)


def _from_file(data: bytes) -> list[Spoken]:
    from crosslens_text.audio.subtitles import from_file

    return from_file(data)


def _windows(source: Source, most: int | None = None) -> Iterator[tuple[float, float, Dense]]:
    from crosslens_text.audio.sound import windows

    return islice(windows(source), most)


@cache
def _transcriber() -> Transcriber:
    from crosslens_text.audio.transcription import Transcriber

    return Transcriber()
