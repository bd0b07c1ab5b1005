import base64
import shutil
from pathlib import Path
from random import Random

import pytest
from PIL import Image, ImageOps

from tests.edits import as_jpeg, cropped, edited, mirrored
from tests.product import DEMO, photo
from tests.videos import held, picture, write_video


def names_in(found):
    return [(each["kind"], [Path(item["fields"]["path"]).stem for item in each["items"]]) for each in found["groups"]]


def test_copies_are_found_and_dismissals_last(server, http, name, collection, ingest, tmp_path):
    (folder := tmp_path / "album").mkdir()
    for stem, subject in {"a": "astronaut", "cat": "cat", "twin": "cat"}.items():
        (folder / f"{stem}.jpg").write_bytes(photo(subject))
    (folder / "crop.jpg").write_bytes(edited(DEMO / "astronaut.jpg", (cropped, mirrored), Random(0)))
    Image.new("RGB", (300, 2), "white").save(folder / "blank.png")
    ingest(folder)
    found = server.home.json("duplicates", "-c", name)
    assert names_in(found) == [("identical", ["cat", "twin"]), ("edited", ["a", "crop"])]
    assert found["groups"][1]["keep_reason"] == "most pixels"
    url, ids = f"/v1/collections/{name}/duplicates", [item["id"] for item in found["groups"][1]["items"]]
    token = http.get(url, params={"page_size": 1}).json()["next_page_token"]
    assert http.get(url, params={"page_token": token}).json()["groups"] == found["groups"][1:]
    copies = http.post(f"{url}:find", json={"image": base64.b64encode(photo("astronaut")).decode()}).json()
    assert names_in(copies) == [("identical", ["a"]), ("edited", ["crop"])]
    assert [item.id for group in collection.duplicates.of_item(ids[0]).groups for item in group.items] == ids[1:]

    dismissal = collection.duplicates.dismiss(ids)
    (folder / "crop.jpg").rename(folder / "renamed.jpg")
    ingest(folder)
    assert not collection.duplicates.list(kind="edited").groups
    server.home.run("backup", tmp_path / "saved.zip", "-c", name)
    server.home.run("restore", tmp_path / "saved.zip", "-c", f"{name}2")
    assert len(server.home.json("duplicates", "dismissed", "-c", f"{name}2")["dismissals"]) == 1
    collection.duplicates.undo(dismissal.name)
    assert len(collection.duplicates.list(kind="edited").groups) == 1


def test_a_burst_is_similar_whatever_becomes_of_the_kept_verdicts(server, name, collection, ingest, tmp_path):
    (folder := tmp_path / "album").mkdir()
    scene = Image.open(DEMO / "astronaut.jpg")
    for degrees in 0, 3:
        (folder / f"{degrees}.jpg").write_bytes(as_jpeg(ImageOps.crop(scene.rotate(degrees), 20)))
    ingest(folder)
    before = set(server.home.find_blobs("collections/*/comparisons"))
    [burst] = collection.duplicates.list().groups
    assert (burst.kind, len(burst.items)) == ("similar", 2)

    [kept] = set(server.home.find_blobs("collections/*/comparisons")) - before
    server.home.run("backup", tmp_path / "saved.zip", "-c", name)
    server.home.run("restore", tmp_path / "saved.zip", "-c", f"{name}2")
    assert [each["kind"] for each in server.home.json("duplicates", "-c", f"{name}2")["groups"]] == ["similar"]
    server.home.blobs[0].pipe_file(kept, b"\xff damaged")
    (folder / "cat.jpg").write_bytes(photo("cat"))
    ingest(folder)
    assert list(collection.duplicates.list().groups) == [burst]


def test_without_semantic_only_identical_files_are_found(server, name, collection, ingest, tmp_path):
    (folder := tmp_path / "album").mkdir()
    (folder / "a.jpg").write_bytes(photo("cat"))
    (folder / "mirror.jpg").write_bytes(edited(DEMO / "cat.jpg", (mirrored,), Random(0)))
    shutil.copy(folder / "a.jpg", folder / "twin.jpg")
    ingest(folder)
    collection.signals.remove("semantic")
    found = server.home.json("duplicates", "-c", name)
    assert names_in(found) == [("identical", ["a", "twin"])]
    assert '"semantic"' in found["notices"][0]
    assert [(each.kind, len(each.items)) for each in collection.duplicates.of_image(photo("cat")).groups] == [
        ("identical", 2)
    ]


def test_identical_videos_and_texts_are_found(http, name, ingest, tmp_path):
    (folder := tmp_path / "album").mkdir()
    write_video(folder / "clip.mp4", held(picture("coffee"), 0.4))
    write_video(folder / "longer.mp4", held(picture("coffee"), 0.8))
    (folder / "note.txt").write_text("Buy milk.")
    (folder / "other.txt").write_text("Buy bread.")
    shutil.copy(folder / "clip.mp4", folder / "clip2.mp4")
    shutil.copy(folder / "note.txt", folder / "note2.txt")
    ingest(folder)
    assert sorted(names_in(http.get(f"/v1/collections/{name}/duplicates").json())) == [
        ("identical", ["clip", "clip2"]),
        ("identical", ["note", "note2"]),
    ]


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "words"),
    [
        ("GET", "duplicates?kind=alike", None, 400, "identical, edited, similar"),
        ("GET", "duplicates?page_token=nonsense", None, 400, "page_token"),
        ("POST", "duplicates:find", {}, 400, "give a picture"),
        ("POST", "duplicates:find", {"image": base64.b64encode(b"words").decode()}, 400, "image"),
        ("POST", "duplicates:find", {"item": "absent"}, 404, "absent"),
        ("POST", "dismissals", {"ids": ["a"]}, 400, "ids"),
        ("POST", "dismissals", {"ids": ["a", "absent"]}, 404, "absent"),
        ("DELETE", "dismissals/7", None, 404, "7"),
    ],
)
def test_bad_input_is_explained(http, shelf, method, path, body, status, words):
    response = http.request(method, f"{shelf}/{path}", json=body)
    assert (response.status_code, words in response.text) == (status, True), response.text


@pytest.fixture(scope="module")
def shelf(server, tmp_path_factory):
    (rows := tmp_path_factory.mktemp("shelf") / "rows.csv").write_text("id,title\na,A mug\n")
    server.home.run("ingest", rows, "-c", "no-duplicates")
    return "/v1/collections/no-duplicates"
