"""What a stretch of audio sounds like, as statistics over time of its spectrum (after McDermott and Simoncelli, 2011).

Levels are relative to the stretch's own, so that neither its volume nor the moment when it starts matters.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from crosslens.norms import unit_length
from crosslens.tensors import Dense
from crosslens_text.audio.samples import RATE, blocks

VERSION = "1"

_SECONDS = 5
_SILENCE = 3e-4
"""A root mean square of -70 dB, which the loudest frame must pass."""
_FRAME, _HOP = 1024, 256
_BANDS, _GROUPS = 40, 8
_PITCHES = 128
_FLOOR = 1e-3
"""Of the mean power. Codecs drop or invent what is fainter."""
_MODULATION_HZ = np.array([0.2, 1, 2, 4, 8, 16, 32])


def windows(source: Path | bytes) -> Iterator[tuple[float, float, Dense]]:
    """The start, the end and a unit vector of each stretch that is not silent."""
    for block in blocks(source, _SECONDS):
        samples = np.pad(block.samples - block.samples.mean(), (0, max(_FRAME + _HOP - len(block.samples), 0)))
        frames = sliding_window_view(samples, _FRAME)[::_HOP]
        levels = frames.std(axis=1)
        if levels.max() > _SILENCE:
            heard = np.flatnonzero(levels > levels.max() / 100)
            yield (
                round(block.start_seconds, 3),
                round(block.end_seconds, 3),
                _describe(frames[heard[0] : heard[-1] + 1]),
            )


def _describe(frames: Dense) -> Dense:
    power = np.abs(np.fft.rfft(frames * np.hanning(_FRAME).astype(np.float32))) ** 2
    mel = _bels(power @ _mel_filters())
    timbre = _bels(power.mean(axis=0) @ _mel_filters())
    spread = mel.std(axis=0).reshape(-1, 2).mean(axis=1)
    # Each weight makes its statistic differ about as much as the others between unlike sounds.
    statistics = (0.2 * (timbre - timbre.mean()), 0.6 * (spread - 0.5), 0.9 * _modulation(mel), 0.25 * _pitches(power))
    # With the constant, sounds whose statistics are all near zero point the same way, and not each its own.
    return unit_length(np.concatenate([*statistics, [0.5]]).astype(np.float32))


def _bels(power: Dense) -> Dense:
    return np.asarray(np.log10(power / (power.mean() + 1e-20) + _FLOOR), np.float32)


def _modulation(mel: Dense) -> Dense:
    """How deeply each group of bands swells and fades, at each octave of rates."""
    envelopes = (mel - mel.mean(axis=0)).reshape(len(mel), _GROUPS, -1).mean(axis=2)
    length = 512  # more frames than the longest stretch has
    power = np.abs(np.fft.rfft(envelopes, length, axis=0)) ** 2 * 2 / (length * len(mel))
    edges = np.searchsorted(np.fft.rfftfreq(length, _HOP / RATE), _MODULATION_HZ[:-1])
    return np.asarray(np.sqrt(np.add.reduceat(power, edges)).ravel() - 0.15, np.float32)


def _pitches(power: Dense) -> Dense:
    """The peaks that stand out of the mean spectrum: a voice's or an instrument's notes and their harmonics."""
    spectrum = _bels(power.mean(axis=0) @ _filters(_PITCHES, 3000))
    smooth = sliding_window_view(np.pad(spectrum, 6, "edge"), 13).mean(axis=1)
    return np.asarray(spectrum - smooth, np.float32)


def _mel_filters() -> Dense:
    return _filters(_BANDS, 7000)


@cache
def _filters(count: int, top_hz: int) -> Dense:
    """Triangles evenly spaced on the mel scale, one in each column."""
    edges = np.geomspace(700 + 50, 700 + top_hz, count + 2) - 700
    hertz = np.fft.rfftfreq(_FRAME, 1 / RATE)
    triangles = np.stack([np.interp(hertz, edges[n : n + 3], [0, 1, 0]) for n in range(count)], axis=1)
    return np.asarray(triangles / triangles.sum(axis=0), np.float32)
