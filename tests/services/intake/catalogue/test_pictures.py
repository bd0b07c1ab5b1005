from pathlib import Path

import pytest

from crosslens_intake.sources.catalogue.values.pictures import picture_uris


@pytest.mark.parametrize(
    ("cell", "paths"),
    [
        ("img\\a b#1.jpg", ["img/a b#1.jpg"]),
        ("./img/../e\u0301.jpg", ["e\u0301.jpg"]),
        ("a.jpg|b.png; c.JPG,d.webp\ne.jpg,", ["a.jpg", "b.png", "c.JPG", "d.webp", "e.jpg"]),
        ("red, long.jpg, blue;short.jpg", ["red, long.jpg", "blue;short.jpg"]),
        ("['a.jpg', 'b.jpg']", ["a.jpg", "b.jpg"]),
        (["a.jpg", None, {"src": "b.jpg"}], ["a.jpg", "b.jpg"]),
    ],
)
def test_paths_start_from_the_catalogue(tmp_path, cell, paths):
    assert list(picture_uris(cell, str(tmp_path))) == [(tmp_path / path).as_uri() for path in paths]


def test_absolute_and_home_paths_ignore_the_catalogue(tmp_path):
    picture = tmp_path / "a b.jpg"
    uris = picture_uris([str(picture), picture.as_uri(), "~/b.jpg"], str(tmp_path / "shop"))
    assert list(uris) == [picture.as_uri(), picture.as_uri(), (Path.home() / "b.jpg").as_uri()]


def test_existing_file_is_never_split(tmp_path):
    (picture := tmp_path / "a.jpg, b.jpg").touch()
    assert list(picture_uris(picture.name, str(tmp_path))) == [picture.as_uri()]


@pytest.mark.parametrize("separator", [",", ", ", ";", "|", " "])
def test_urls_keep_their_commas(tmp_path, separator):
    urls = ["https://shop.example/w_300,h_200/a.jpg", "http://shop.example/b.jpg?crop=1,2;3"]
    assert list(picture_uris(separator.join(urls), str(tmp_path))) == urls


def test_main_picture_comes_first_and_none_twice(read, tmp_path):
    [entry] = read("id,Image 10,image_2,Image\n1,c.jpg|a.jpg,b.jpg,a.jpg\n").entries
    assert entry.pictures == tuple((tmp_path / name).as_uri() for name in ("a.jpg", "b.jpg", "c.jpg"))
    assert entry.fields == {}


def test_column_of_picture_files_is_recognised_by_its_values(read, tmp_path):
    assert read("id,path\n1,a.jpg\n").entries[0].pictures == ((tmp_path / "a.jpg").as_uri(),)
