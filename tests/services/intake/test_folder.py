import os

import pytest

from crosslens_intake.sources.folder.exclusions import Exclusions
from crosslens_intake.sources.folder.naming import date_in, folder_words, name_words
from crosslens_intake.sources.folder.sidecars import Sidecars
from crosslens_intake.sources.folder.walk import Walk


@pytest.mark.parametrize(
    "stem",
    ["IMG_0042", "DSC01234", "_MG_1", "PXL_20230102_101112345.MP", "IMG-20190714-WA0001", "1000268201_693b08cb0e"],
)
def test_name_that_a_machine_gave_has_no_words(stem):
    assert name_words(stem) == []


def test_names_that_people_gave_are_split_into_words():
    assert name_words("myRedCar_Zürich-beach2 (1) 東京") == ["Red", "Car", "Zürich", "beach", "東京"]
    assert folder_words("Pictures/2019-07 Rome/100CANON") == ("Rome", "2019")


def test_date_is_read_from_a_name_only_where_it_is_one():
    stems = ("IMG-20190714-WA0001", "Screenshot 2021-03-04 at 10.00", "20191399", "3201907140", "ab20190714f")
    assert list(map(date_in, stems)) == ["2019-07-14", "2021-03-04", None, None, None]


@pytest.mark.parametrize(
    ("picture", "sidecar"),
    [
        ("a.JPG", "a.xmp"),
        ("a.jpg", "a.jpg.XMP"),
        ("a.jpg", "a.jpg.json"),
        ("a.jpg", "a.jpg.supplemental-me.json"),
        ("a(1).jpg", "a.jpg(1).json"),
        ("a(1).jpg", "a.jpg.supplemental-metadata(1).json"),
        ("a-edited.jpg", "a.jpg.json"),
        ("x" * 60 + ".jpg", "x" * 46 + ".json"),
    ],
)
def test_sidecar_is_paired_with_its_picture_and_no_other(picture, sidecar):
    sidecars = Sidecars([sidecar, "b.jpg.json"])
    assert (sidecars.of(picture), sidecars.of("a(2).jpg")) == ([sidecar], [])


def test_newest_files_come_first_whatever_their_folder(tmp_path):
    for file, seconds in {"a/old.jpg": 1, "b/new.jpg": 3, "middle.jpg": 2}.items():
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).touch()
        os.utime(tmp_path / file, (seconds, seconds))
    found = Walk(Exclusions([]), tmp_path / "home", lambda _: None).folder(str(tmp_path))
    assert [os.path.basename(entry.path) for entry in found] == ["new.jpg", "middle.jpg", "old.jpg"]


def test_files_named_one_by_one_are_found_as_in_their_folder_which_is_listed_once(tmp_path, monkeypatch):
    for name in ("a.jpg", "a.jpg.XMP", "b.jpg", "B.NEF", "c.mp4", "c.en.SRT"):
        (tmp_path / name).touch()
    walk = Walk(Exclusions([]), tmp_path / "home", lambda _: None)
    together = sorted(walk.folder(str(tmp_path)), key=lambda entry: entry.path)
    assert [bool(entry.sidecars or entry.raw) for entry in together] == [True] * 3
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda folder: listed.append(folder) or scandir(folder))
    assert [entry for name in ("a.jpg", "b.jpg", "c.mp4") for entry in walk.file(tmp_path / name)] == together
    assert listed == [tmp_path]
