"""Video and sound. The film is a second of black, then two seconds each of a cat, a rocket and an astronaut."""

import io
import os
import shutil
import sys

import av
import numpy as np
import pytest
from PIL import Image

from crosslens.client import new_item
from crosslens.errors import InvalidArgumentError, NotFoundError
from crosslens.extras import has_extra
from tests.product import DEMO, NOTHING, ROOT, Home, photo
from tests.videos import held, picture, tone, write_video

SPOKEN = ROOT / "tests/spoken.mp3"
needs_speech = pytest.mark.skipif(not has_extra("speech"), reason="install the extra speech")


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    shots = [held(picture(name), 2) for name in ("chelsea", "rocket", "astronaut")]
    frames = [*held(Image.new("RGB", (320, 180)), 1), *(frame for shot in shots for frame in shot)]
    return write_video(tmp_path_factory.mktemp("film") / "film.mkv", frames, sound=tone(7))


@pytest.fixture
def folder(tmp_path, film):
    (made := tmp_path / "media").mkdir()
    shutil.copy(film, made / "A001.mkv")
    shutil.copy(DEMO / "coffee.jpg", made / "B002.jpg")
    shutil.copy(DEMO / "horse.jpg", made / "C003.jpg")
    return made


def name_of(hit):
    return hit.fields["path"].rpartition("/")[2]


def test_hit_names_its_moment_shows_its_frame_and_plays_from_there(ingest, server, collection, name, folder, http):
    assert ingest(folder) == NOTHING | {"added": 3}
    for text, start in (("a cat", 1), ("a rocket launch", 3), ("an astronaut", 5)):
        [hit] = collection.search(text, limit=1).hits
        assert (name_of(hit), hit.part.start_seconds) == ("A001.mkv", pytest.approx(start, abs=0.3))
    assert hit.fields["duration"] == pytest.approx(7, abs=0.2) and not hit.part.passage
    frame = http.get(f"/v1/{hit.part.picture}?thumbnail=true").content
    assert collection.search(image=frame).hits[0].part.start_seconds == hit.part.start_seconds
    played = http.get(f"/v1/{collection.name}/items/{hit.id}/recording?start_seconds=5")
    assert played.headers["content-type"].startswith("video/mp4")
    with av.open(io.BytesIO(played.content)) as segment:
        shown = next(segment.decode(video=0)).to_ndarray(format="rgb24")
    assert np.abs(shown.astype(int) - np.asarray(picture("astronaut"))).mean() < 10
    assert "at 0:00:03" in server.home.run("search", "a rocket", "--limit", 1, "-c", name).stdout
    with pytest.raises(NotFoundError):
        collection.recording(collection.search("coffee").hits[0].id)


def test_video_is_not_read_again_when_it_is_renamed_or_offline(ingest, server, collection, name, folder, tmp_path):
    ingest(folder)
    (folder / "A001.mkv").rename(folder / "A002.mkv")
    before = server.home.inferences()
    assert ingest(folder) == NOTHING | {"added": 1, "removed": 1, "unchanged": 2}
    assert server.home.inferences() == before
    folder.rename(tmp_path / "unplugged")
    server.home.run("collections", "tune", name, "--language", "german")
    [hit] = collection.search("a rocket launch", limit=1).hits
    assert (name_of(hit), round(hit.part.start_seconds)) == ("A002.mkv", 3)


def test_clip_finds_pictures_and_an_uploaded_video_can_be_put_back(collection, film, tmp_path):
    collection.put_many(
        [new_item("film", recording=film), *(new_item(each, {}, photo(each)) for each in ("cat", "horse", "coffee"))]
    )
    clip = write_video(tmp_path / "clip.mp4", held(picture("coffee"), 1))
    assert collection.search(clip=clip).hits[0].id == "coffee"
    assert not collection.put(collection.get("film")).errors
    assert round(collection.search(item="cat").hits[0].part.start_seconds) == 1
    with pytest.raises(InvalidArgumentError, match="clip: the recording is damaged"):
        collection.search(clip=b"no video")


def test_live_photo_is_one_item_but_a_long_video_of_the_same_name_is_its_own(ingest, collection, folder):
    write_video(folder / "B002.MOV", held(picture("coffee"), 2))
    (folder / "B002.jpg").rename(folder / "B002.tmp")
    assert ingest(folder)["added"] == 3
    (folder / "B002.tmp").rename(folder / "B002.jpg")
    write_video(folder / "C003.mp4", held(picture("rocket"), 6))
    (folder / "broken.mp4").write_bytes(b"nothing")
    report = ingest(folder, exits=1)
    assert (report["added"], report["removed"], report["skipped"], len(report["failures"])) == (2, 1, 0, 1)
    assert 'recording "broken.mp4" is damaged' in report["failures"][0]["reason"]
    assert collection.search("a cup of coffee").hits[0].fields["motion_path"].endswith("B002.MOV")


def test_video_that_is_cut_off_is_searched_and_says_where_it_breaks_off(ingest, collection, folder):
    data = (folder / "A001.mkv").read_bytes()
    (folder / "A001.mkv").write_bytes(data[: len(data) // 2])
    for _ in range(2):
        [failure] = ingest(folder, exits=1)["failures"]
        assert 'recording "A001.mkv" breaks off at 0:00:0' in failure["reason"]
    [hit] = collection.search("a cat", limit=1).hits
    assert (name_of(hit), list(collection.get(hit.id).errors)) == ("A001.mkv", [failure["reason"]])


def test_subtitles_are_found_at_their_moment_and_follow_their_file(ingest, collection, folder):
    (subtitles := folder / "A001.en.srt").write_text("1\n00:00:03,500 --> 00:00:04,500\n<i>Ignition</i> at Baikonur\n")
    assert ingest(folder)["skipped"] == 0
    [hit] = collection.search("baikonur", limit=1).hits
    assert (hit.part.passage, hit.part.start_seconds, hit.part.picture[-1]) == ("Ignition at Baikonur", 3.5, "1")
    subtitles.write_text("1\n00:00:05,500 --> 00:00:06,500\nGood morning, Houston\n")
    assert ingest(folder)["updated"] == 1
    assert collection.search("houston").hits[0].part.start_seconds == 5.5
    assert not collection.search("baikonur", signals=["words"]).hits


@needs_speech
def test_speech_is_found_by_its_words_and_as_a_query_finds_pictures(ingest, collection, folder):
    ingest(folder)
    assert name_of(collection.search(clip=SPOKEN).hits[0]) == "B002.jpg"
    shutil.copy(SPOKEN, folder / "D004.mp3")
    (folder / "D004.srt").write_text("garbage")
    for _ in range(2):
        assert 'subtitles "D004.srt" cannot be read' in ingest(folder, exits=1)["failures"][0]["reason"]
    [hit] = collection.search("wooden table", limit=1).hits
    assert (name_of(hit), "coffee" in hit.part.passage, hit.part.HasField("start_seconds")) == ("D004.mp3", True, True)


def test_sound_finds_the_stretch_that_sounds_alike(client, name, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 44_100 * 18).astype(np.float32)
    sounds = {
        "both": np.concatenate([tone(10, 220), noise[: 44_100 * 10]]),
        "high": tone(6, 3000),
        "query": noise[-44_100 * 4 :] / 2,
    }
    files = {key: write_video(tmp_path / f"{key}.mkv", sound=sound) for key, sound in sounds.items()}
    client.create_collection(name, signals=["sound"])
    (collection := client.collection(name)).put_many(new_item(key, recording=files[key]) for key in ("both", "high"))
    [hit, _] = collection.search(clip=files["query"]).hits
    assert hit.id == "both" and hit.part.start_seconds >= 10
    assert [hit.id for hit in collection.search(item="high").hits] == ["both"]


def test_backup_keeps_frames_and_what_is_said(home, folder, tmp_path):
    (folder / "A001.srt").write_text("1\n00:00:03,500 --> 00:00:04,500\nIgnition\n")
    home.run("ingest", folder)
    home.run("backup", tmp_path / "saved.zip")
    home.run("restore", tmp_path / "saved.zip", "-c", "copy")
    shutil.rmtree(folder)
    assert home.json("check")["repaired"] == []
    assert home.json("search", "ignition", "-c", "copy")["hits"][0]["part"]["passage"] == "Ignition"


def test_missing_extra_is_named_and_what_it_adds_is_made_once_it_is_there(tmp_path):
    (folder := tmp_path / "memos").mkdir()
    shutil.copy(SPOKEN, folder)
    (tmp_path / "sitecustomize.py").write_text(
        "import sys; sys.modules['faster_whisper'] = sys.modules['rapidocr'] = None"
    )
    without = Home(tmp_path / "home", PYTHONPATH=os.pathsep.join([str(tmp_path), *sys.path]))
    ingested = without.run("ingest", folder)
    assert "make run EXTRA=speech" in ingested.stderr and "1 added" in ingested.stdout
    assert 'uv tool install ".[ocr]"' in without.run("signals", "add", "ocr", exits=2).stderr
    if has_extra("speech"):
        home = Home(tmp_path / "home")
        assert home.json("ingest", folder)["updated"] == 1
        assert "coffee" in home.json("search", "wooden table")["hits"][0]["part"]["passage"]
