"""Stretches of any recording as fragmented MP4 with H.264 and AAC, which every browser plays."""

import io
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer, OutputContainer
from av.video.frame import PictureType
from av.video.reformatter import ColorPrimaries, ColorTrc
from numpy.typing import NDArray

from crosslens.errors import UnreadableFileError
from crosslens.recordings import open_recording, video_of
from crosslens_image.video.display import Display, upright_size
from crosslens_image.video.timeline import duration_of, timed_from
from crosslens_image.video.tones import needs_mapping

MOST_SECONDS = 60

_RATE, _BLOCK = 48_000, 1024  # Times are counted in samples, and AAC codes them in blocks.
_TICK = Fraction(1, _RATE)
_OVERLAP = 2 * _BLOCK  # A block is decoded with its neighbours, so they are coded too, and then dropped.
_BOX, _TONE_MAPPED_BOX = (1280, 720), (854, 480)  # Tone mapping is slow.
_MOST_FRAME_RATE = 30
_FRAGMENTED = {"movflags": "empty_moov+default_base_moof+frag_keyframe"}
_H264, _AAC = "avc1.42C01F", "mp4a.40.2"
_X264 = {"preset": "ultrafast", "crf": "25", "profile": "baseline", "level": "3.1", "x264-params": "deblock=0,0"}
_BT709 = {"colorspace": "bt709", "color_primaries": "bt709", "color_trc": "bt709", "color_range": "tv"}


def segment(source: Path | bytes, start_seconds: float, seconds: float) -> tuple[bytes, str]:
    """The bytes and their MIME type. Past the end of the recording there are no bytes.

    Both ends move by up to 11 ms, to a whole block of sound, so that neighbours join with no gap or overlap.
    """
    if not (start_seconds >= 0 and 0 < seconds <= MOST_SECONDS):
        raise ValueError(f"a segment starts at 0 or later and lasts up to {MOST_SECONDS} seconds")
    duration = duration_of(source)
    start, end = (
        round(min(time, duration) * _RATE / _BLOCK) * _BLOCK for time in (start_seconds, start_seconds + seconds)
    )
    with open_recording(source) as for_video, open_recording(source) as for_sound:
        video = video_of(for_video)
        sound = next((stream for stream in for_sound.streams.audio if stream.cctx), None)
        if video is None and sound is None:
            raise UnreadableFileError("has neither video nor sound")
        codecs = ", ".join(name for name, stream in ((_H264, video), (_AAC, sound)) if stream)
        mime_type = f'{"video" if video else "audio"}/mp4; codecs="{codecs}"'
        if start == end:
            return b"", mime_type
        with av.open(file := io.BytesIO(), "w", format="mp4", container_options=_FRAGMENTED) as output:
            packets = _encode_video(for_video, video, output, start, end) if video else []
            if sound:
                packets += _encode_sound(_samples(for_sound, sound, start - _OVERLAP, end + _OVERLAP), output)
            output.mux(sorted(packets, key=lambda packet: packet.pts or 0))
    return file.getvalue(), mime_type


def _encode_video(
    container: InputContainer, stream: av.VideoStream, output: OutputContainer, start: int, end: int
) -> list[av.Packet[Any]]:
    if stream.cctx:
        stream.cctx.thread_type = "AUTO"
    rate = min(max(float(stream.guessed_rate or _MOST_FRAME_RATE), 10), _MOST_FRAME_RATE)
    count = max(1, round((end - start) / _RATE * rate))
    edges = [(end - start) * index // count for index in range(count + 1)]
    middles = [(start + (begin + finish) / 2) / _RATE for begin, finish in pairwise(edges)]
    frames = _shown_at(middles, timed_from(container, stream, av.VideoFrame, start / _RATE))
    first = next(frames)
    size = upright_size(stream, first)
    longer, shorter = _TONE_MAPPED_BOX if needs_mapping(first) else _BOX
    scale = min(1, longer / max(size), shorter / min(size))
    width, height = (max(2, round(side * scale / 2) * 2) for side in size)
    display = Display(first, (width, height), "yuv420p")
    encoder = output.add_stream("libx264", round(rate), _X264 | _BT709, width=width, height=height, time_base=_TICK)
    encoder.cctx.thread_type = "AUTO"
    packets = []
    for pts, frame in zip(edges, chain([first], frames), strict=False):
        shown = display(frame)
        shown.pts, shown.time_base, shown.pict_type = pts, _TICK, PictureType.NONE
        shown.color_primaries, shown.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        packets += encoder.encode(shown)
    packets += encoder.encode(None)
    for packet, (begin, finish) in zip(packets, pairwise(edges), strict=True):
        packet.duration = finish - begin
    return packets


def _shown_at(times: list[float], frames: Iterator[tuple[float, av.VideoFrame]]) -> Iterator[av.VideoFrame]:
    coming = next(frames, None)
    if coming is None:
        raise UnreadableFileError("has no frame that can be decoded")
    shown = coming[1]
    for time in times:
        while coming and coming[0] <= time:
            shown, coming = coming[1], next(frames, None)
        yield shown


def _samples(container: InputContainer, stream: av.AudioStream, start: int, end: int) -> NDArray[np.float32]:
    """In stereo, with silence wherever the recording has no sound."""
    samples = np.zeros((2, end - start), np.float32)
    resampler, form, at = av.AudioResampler(), None, 0
    # Decoders need a moment to settle after a seek.
    for time, frame in timed_from(container, stream, av.AudioFrame, start / _RATE - 0.5):
        stated = round(time * _RATE) - start
        if stated > end - start + _OVERLAP:
            break
        # Time stamps are rounded, so samples simply follow one another unless there is a real break.
        if form != (form := (frame.format.name, frame.layout.name, frame.rate)) or abs(stated - at) > _OVERLAP:
            resampler, at = av.AudioResampler("fltp", "stereo", _RATE, options={"rematrix_maxval": "1"}), stated
        for piece in resampler.resample(frame):
            low, high = max(at, 0), min(at + piece.samples, end - start)
            if low < high:
                samples[:, low:high] = piece.to_ndarray()[:, low - at : high - at]
            at += piece.samples
    return np.nan_to_num(samples).clip(-1, 1)


def _encode_sound(samples: NDArray[np.float32], output: OutputContainer) -> list[av.Packet[Any]]:
    encoder = output.add_stream("aac", _RATE, {"aac_coder": "fast"}, layout="stereo", bit_rate=128_000)
    frame = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
    frame.rate, frame.time_base, frame.pts = _RATE, _TICK, -_OVERLAP
    packets = encoder.encode(frame) + encoder.encode(None)
    return [packet for packet in packets if 0 <= (packet.pts or 0) < frame.samples - 2 * _OVERLAP]
