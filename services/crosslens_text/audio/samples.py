"""Streams a recording's sound as mono samples, a block at a time."""

from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from crosslens.tensors import Dense

RATE = 16_000
_GAP_SECONDS = 0.5


class Block(NamedTuple):
    start_seconds: float
    samples: Dense

    @property
    def end_seconds(self) -> float:
        return self.start_seconds + len(self.samples) / RATE

    def cut(self, start: int, end: int | None = None) -> Block:
        return Block(self.start_seconds + start / RATE, self.samples[start:end])


def blocks(source: Path | bytes, seconds: float, slack_seconds: float = 0) -> Iterator[Block]:
    """Blocks of `seconds`, each moved on by up to `slack_seconds` to end where it is quietest.

    The last before a gap or the end is from half to one and a half times as long, unless it is the only one.
    """
    size, slack = int(seconds * RATE), int(slack_seconds * RATE)
    pending: list[Dense] = []
    start, count = 0.0, 0
    for time, samples in _decoded(source):
        if count and time - (start + count / RATE) > _GAP_SECONDS:
            yield Block(start, _joined(pending))
            pending, count, start = [], 0, time
        elif not count:
            start = max(time, 0)
        pending.append(samples)
        count += len(samples)
        while count >= size + max(size // 2, slack):
            whole = Block(start, _joined(pending))
            end = size + _quietest(whole.samples[size : size + slack])
            yield whole.cut(0, end)
            start, rest = whole.cut(end)
            pending, count = [rest], len(rest)
    if count:
        yield Block(start, _joined(pending))


def _quietest(samples: Dense, step: int = RATE // 5) -> int:
    steps = samples[: len(samples) // step * step].reshape(-1, step)
    return int(steps.var(axis=1).argmin()) * step + step // 2 if len(steps) else 0


def _decoded(source: Path | bytes) -> Iterator[tuple[float, Dense]]:
    import av

    from crosslens.recordings import decoded, open_recording, playback_start

    with open_recording(source) as container:
        tracks = [track for track in container.streams.audio if track.cctx]
        if not tracks:
            return
        track = max(tracks, key=lambda track: bool(track.disposition & av.stream.Disposition.default))
        origin = playback_start(container)
        # A resampler takes one form, and a broadcast may switch between stereo and surround.
        runs = groupby(decoded(container, track, av.AudioFrame), lambda f: (f.format.name, f.layout.name, f.rate))
        for _, frames in runs:
            resampler = av.AudioResampler("flt", "mono", RATE)
            for frame in chain(frames, [None]):
                for mono in resampler.resample(frame):
                    time = (frame.time or 0) - origin if frame else 0
                    yield time, np.array(mono.to_ndarray()[0], np.float32)


def _joined(pieces: list[Dense]) -> Dense:
    """A file of floats may hold any value at all."""
    samples: Dense = np.concatenate(pieces)
    samples[np.isnan(samples)] = 0
    return samples.clip(-4, 4, out=samples)
