import numpy as np
import pytest

from crosslens_text.audio.samples import RATE
from crosslens_text.audio.sound import windows
from tests.product import DATA, needs_data
from tests.services.text.audio.recordings import SPOKEN, beats, encode, melody, noise, samples_of, silence, tone

KINDS = {
    "white": lambda seed: noise(0, seed),
    "pink": lambda seed: noise(1, seed),
    "brown": lambda seed: noise(2, seed),
    "slow beats": lambda seed: beats(1.5, seed),
    "fast beats": lambda seed: beats(9, seed),
    "flute": lambda seed: melody([1, 2], 0, seed),
    "harpsichord": lambda seed: melody(range(1, 14), 14, seed),
    "hum": lambda seed: tone(100 + seed),
    "whistle": lambda seed: tone(2000 + 10 * seed),
    "voice": lambda seed: samples_of(SPOKEN)[seed * RATE // 2 :],
}


def vector(source):
    return next(windows(source))[2]


@pytest.fixture(scope="module")
def known():
    return {kind: vector(encode(make(0))) for kind, make in KINDS.items()}


def nearest(known, query):
    return max(known, key=lambda name: known[name] @ query)


def altered(samples):
    return encode(np.concatenate([silence(0.31), samples / 10]), "mp3", "libmp3lame")


@pytest.mark.parametrize("kind", KINDS)
def test_sound_finds_another_of_its_kind(known, kind):
    assert nearest(known, vector(encode(KINDS[kind](1)))) == kind


@pytest.mark.parametrize("kind", KINDS)
def test_quieter_later_recompressed_copy_is_close(known, kind):
    copy = vector(altered(KINDS[kind](0)))
    assert nearest(known, copy) == kind
    assert copy @ known[kind] > 0.9


@needs_data
def test_copy_of_speech_is_told_from_other_words_in_that_voice():
    files = sorted((DATA / "speech").glob("LJ*"))
    known = {(file, start): found for file in files for start, _, found in windows(file)}
    assert [nearest(known, vector(altered(samples_of(file))))[0] for file in files] == files


def test_silent_stretches_are_left_out():
    found = windows(encode(np.concatenate([tone(440), silence(10), noise(1, seconds=6)])))
    assert [(start, end) for start, end, _ in found] == [(0, 5), (15, 21)]


@pytest.mark.parametrize("count", [20, 1000, 2000, RATE, 7 * RATE])
def test_short_file_gives_one_unit_vector(count):
    ((_, _, found),) = windows(encode(noise(0, seconds=7)[:count]))
    assert (found.shape, found.dtype) == ((237,), np.float32)
    assert np.linalg.norm(found) == pytest.approx(1)
