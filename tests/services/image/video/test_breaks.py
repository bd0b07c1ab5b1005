import av
import numpy as np
import pytest
from PIL import Image

from crosslens_image.video.breaks import find_break
from tests.videos import held, picture, tone, write_video

CAT = picture("chelsea", (64, 48))
# Noise takes as many bytes in each second, so half of a file is half of its time.
NOISE = [Image.fromarray(each) for each in np.random.default_rng(0).integers(0, 256, (150, 48, 64, 3), np.uint8)]
HISS = np.random.default_rng(0).normal(0, 0.1, 6 * 44_100).astype(np.float32)


@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.mp4", {"pictures": NOISE}),
        ("a.mkv", {"pictures": NOISE}),
        ("a.mov", {"pictures": NOISE, "sound": HISS}),
        ("a.avi", {"pictures": NOISE, "codec": "mpeg4"}),
        ("a.mp3", {"sound": HISS}),
        ("a.flac", {"sound": HISS}),
    ],
)
def test_half_a_file_breaks_off_half_way(tmp_path, name, content, padded):
    data = write_video(tmp_path / name, **content).read_bytes()
    assert find_break(data) is None
    reached, stated = find_break(data[: len(data) // 2].ljust(len(data) * padded, b"\0"))
    assert stated == pytest.approx(6, abs=0.2)
    assert reached == pytest.approx(3, abs=0.8)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
@pytest.mark.parametrize(("shown", "heard"), [(1, 4), (4, 1)])
def test_one_track_may_end_before_the_other(tmp_path, suffix, shown, heard):
    assert find_break(write_video(tmp_path / f"a{suffix}", held(CAT, shown), sound=tone(heard))) is None


def test_subtitles_may_run_on(tmp_path):
    (tmp_path / "a.srt").write_text("1\n00:00:00,000 --> 00:00:09,000\nThe end\n")
    film = write_video(tmp_path / "a.mp4", held(CAT, 2))
    with av.open(film) as video, av.open(tmp_path / "a.srt") as text, av.open(tmp_path / "a.mkv", "w") as output:
        tracks = [output.add_stream_from_template(each.streams[0]) for each in (video, text)]
        for each, track in zip((video, text), tracks, strict=True):
            for packet in each.demux():
                if packet.size:
                    packet.stream = track
                    output.mux(packet)
    assert find_break(tmp_path / "a.mkv") is None
