import shutil
from pathlib import Path

import pytest

from crosslens.errors import FailedPreconditionError, NotFoundError
from crosslens.v1.jobs_pb2 import Job
from tests.product import DEMO, NOTHING, photo


def test_second_ingest_takes_only_what_changed(ingest, collection, album):
    folder, paths = album
    (folder / "notes.doc").write_text("not a picture")
    assert ingest(folder) == NOTHING | {"added": 10, "skipped": 1}
    shutil.copy(paths["rocket"], paths["cat"])
    assert ingest(folder) == NOTHING | {"updated": 1, "unchanged": 9, "skipped": 1}
    assert {hit.fields["path"] for hit in collection.search("a rocket", limit=2).hits} == {
        paths["rocket"],
        paths["cat"],
    }


def test_unreadable_files_are_reported_and_every_other_gets_its_own_vector(ingest, collection, album):
    folder, paths = album
    (folder / "IMG_0002a.jpg").write_bytes(photo("cat")[:3000])
    (folder / "IMG_0004a.jpg").write_text("<html>")
    (folder / "IMG_0006a.jpg").touch()
    report = ingest(folder, exits=1)
    reasons = {Path(failure["source"]).stem: failure["reason"] for failure in report["failures"]}
    assert (report["added"], report["failed"]) == (10, 3)
    assert "is damaged" in reasons["IMG_0002a"]
    assert "not in a format" in reasons["IMG_0004a"]
    assert "is empty" in reasons["IMG_0006a"]
    for path in paths.values():
        hit = collection.search(image=path).hits[0]
        assert (hit.fields["path"], hit.signals["semantic"]) == (path, pytest.approx(1, abs=0.002))


def test_files_of_one_name_in_two_folders_are_two_items_and_overlapping_sources_count_once(ingest, tmp_path):
    for folder, subject in (("a", "cat"), ("b", "coins")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "IMG_0001.JPG").write_bytes(photo(subject))
    assert ingest(tmp_path, tmp_path / "a") == NOTHING | {"added": 2}


def test_catalogue_rows_may_have_text_one_picture_or_several(ingest, collection, tmp_path):
    shutil.copytree(DEMO, tmp_path / "img")
    rows = [
        "id,title,price,image",
        "1,Gift card,20,",
        "2,,5,img/cat.jpg",
        "3,Set,9,img/coins.jpg|img/rocket.jpg",
        "4,Boot,1,img/gone.jpg",
    ]
    (tmp_path / "shop.csv").write_text("\n".join(rows))
    report = ingest(tmp_path / "shop.csv", exits=1)
    assert (report["added"], report["failed"]) == (4, 1)
    assert report["failures"][0]["source"] == "shop.csv, row 5"
    assert 'picture "gone.jpg" not found' in report["failures"][0]["reason"]
    found = [collection.search(text).hits[0].id for text in ("gift card", "a kitten", "a space launch", "boots")]
    assert found == ["1", "2", "3", "4"]
    (tmp_path / "img/gone.jpg").write_bytes(photo("horse"))
    assert ingest(tmp_path / "shop.csv") == NOTHING | {"updated": 1, "unchanged": 3}


def test_patch_outlasts_ingesting_again_until_the_source_changes_that_field(ingest, collection, tmp_path):
    shop = tmp_path / "shop.jsonl"
    shop.write_text('{"id": 1, "title": "Sock", "price": 5}')
    ingest(shop)
    collection.patch("1", {"price": 4, "note": "mine"})
    assert ingest(shop) == NOTHING | {"unchanged": 1}
    shop.write_text('{"id": 1, "title": "Sock", "price": 6}')
    ingest(shop)
    assert dict(collection.get("1").fields) == {"title": "Sock", "price": 6, "note": "mine"}


def test_signal_added_later_covers_the_items_that_were_there(client, ingest, collection, name, album, tmp_path):
    folder, paths = album
    client.create_collection(name, signals=["words"])
    ingest(folder)
    (tmp_path / "empty").mkdir()
    ingest(tmp_path / "empty", "--signals", "semantic")
    assert collection.search("a cat").hits[0].fields["path"] == paths["cat"]


def test_job_can_be_cancelled_resumed_and_deleted(client, collection, name, tmp_path):
    (tmp_path / "shop.csv").write_text("id,title\n" + "".join(f"{n},{name} number {n}\n" for n in range(200)))
    job = collection.ingest(tmp_path / "shop.csv")
    with pytest.raises(FailedPreconditionError, match="cancel it first"):
        client.delete_job(job.name)
    assert client.cancel_job(job.name).state == Job.STATE_CANCELLED
    seen = []
    job = client.wait(client.resume_job(job.name), seen.append)
    assert (job.state, client.get_collection(name).item_count) == (Job.STATE_FINISHED, 200)
    assert any(each.progress.items_per_second and each.progress.HasField("seconds_left") for each in seen)
    assert [each.name for each in client.list_jobs(name)] == [job.name]
    client.delete_job(job.name)
    with pytest.raises(NotFoundError):
        client.get_job(job.name)


def test_collections_and_jobs_through_http(http, name, album):
    assert http.post("/v1/collections", params={"collection_id": name}).json()["signals"] == ["semantic", "words"]
    assert http.post("/v1/collections", params={"collection_id": name}).status_code == 409
    job = http.post(f"/v1/collections/{name}/ingest", json={"sources": [str(album[0])]}).json()
    while not job["done"]:
        job = http.get(f"/v1/{job['name']}").json()
    assert http.get("/v1/jobs", params={"collection": f"collections/{name}"}).json()["jobs"] == [job]
    assert http.get(f"/v1/collections/{name}").json()["item_count"] == job["counts"]["added"] == 10
    assert http.delete(f"/v1/collections/{name}").status_code == 200
    assert http.get(f"/v1/collections/{name}").status_code == http.get(f"/v1/{job['name']}").status_code == 404
