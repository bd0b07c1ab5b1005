"""Reads subtitles with FFmpeg, whose decoders turn every text format into ASS events."""

import html
import io
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, cast

import regex

from crosslens.errors import InvalidArgumentError
from crosslens_text.audio import Spoken
from crosslens_text.audio.parts import join_into_parts

if TYPE_CHECKING:
    from av.container import InputContainer
    from av.subtitles.subtitle import AssSubtitle

_FIELDS_BEFORE_TEXT = 8
_DRAWING = regex.compile(r"\\p[1-9]")
_OVERRIDE = regex.compile(r"(?<!\\)\{[^{}]*\}")
_BREAK = regex.compile(r"\\[Nn]")


def embedded(source: Path | bytes) -> list[Spoken]:
    """The parts of each language's fullest text track, one track after another."""
    from crosslens.recordings import open_recording, playback_start

    with open_recording(source) as container:
        return _parts(container, playback_start(container))


def from_file(data: bytes) -> list[Spoken]:
    """The parts of an .srt, .vtt, .ass or .ssa file."""
    import av

    try:
        if not (text := data.decode("utf-8-sig").strip()):
            return []
        with av.open(
            io.BytesIO(f"{text}\n".encode()), "r", options={"format_whitelist": "srt,webvtt,ass"}
        ) as container:
            return _parts(container, 0)
    except (av.FFmpegError, UnicodeDecodeError) as error:
        raise InvalidArgumentError("subtitles", "cannot be read: save them as SRT, WebVTT or ASS, in UTF-8") from error


def _parts(container: InputContainer, origin: float) -> list[Spoken]:
    import av

    tracks = [track for track in container.streams.subtitles if track.cctx and track.cctx.codec.text_sub]
    if not tracks:
        return []
    cues: dict[int, list[Spoken]] = {track.index: [] for track in tracks}
    with suppress(av.FFmpegError):  # A file that is cut off gives what it has.
        for packet in container.demux(*tracks):
            if packet.pts is None or packet.time_base is None:
                continue
            start = max(float(packet.pts * packet.time_base) - origin, 0)
            end = start + float((packet.duration or 0) * packet.time_base)
            with suppress(av.FFmpegError):  # A damaged cue costs only itself.
                events = cast("list[AssSubtitle]", packet.decode())
                lines = [line for event in events for line in _lines(event.ass)]
                cues[packet.stream_index] += [Spoken(start, end, line) for line in lines]
    languages: dict[str | None, list[Spoken]] = {}
    for track in tracks:
        languages[track.language] = max(languages.get(track.language, []), cues[track.index], key=len)
    return [part for track in languages.values() for part in join_into_parts(_without_repeats(track))]


def _lines(event: bytes) -> list[str]:
    text = event.decode(errors="replace").split(",", _FIELDS_BEFORE_TEXT)[-1]
    if any(map(_DRAWING.search, _OVERRIDE.findall(text))):
        return []
    text = _OVERRIDE.sub("", text).replace("\\h", " ").replace("\\{", "{").replace("\\}", "}").replace("\u2060", "")
    return [line.strip() for line in _BREAK.split(html.unescape(text)) if line.strip()]


def _without_repeats(lines: list[Spoken]) -> Iterator[Spoken]:
    """Captions that roll up show each line in several cues, and styled ones in several layers."""
    shown_until: dict[str, float] = {}
    for line in sorted(lines, key=lambda line: line.start_seconds):
        if line.start_seconds > shown_until.get(line.text, -1) + 0.05:
            yield line
        shown_until[line.text] = line.end_seconds
