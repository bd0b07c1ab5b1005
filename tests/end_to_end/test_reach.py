"""What the local command line may name, and what a caller of the API may."""

import shutil

import pytest

from crosslens.client import new_item
from crosslens.errors import NotFoundError, PermissionDeniedError
from crosslens.v1.items_pb2 import Item, Picture
from tests.product import NOTHING, ROOT, photo
from tests.web import web_server

OUTSIDE = ROOT / "shared/crosslens/inference/siglip/reference/cat.webp"


def test_catalogue_pictures_are_fetched_once_and_a_failed_one_is_retried(ingest, collection, tmp_path):
    with web_server({"/cat": (200, {}, photo("cat"))}) as web:
        shop = tmp_path / "shop.csv"
        shop.write_text(f"id,title,image\n1,Pet,{web.url}/cat\n2,Zorblat,{web.url}/late")
        report = ingest(shop, exits=1)
        assert (report["added"], "404" in report["failures"][0]["reason"]) == (2, True)
        assert collection.search("zorblat").hits[0].id == "2"
        web.pages["/late"] = (200, {}, photo("rocket"))
        assert ingest(shop) == NOTHING | {"updated": 1, "unchanged": 1}
        assert web.asked["/cat"] == 1
    assert collection.search("a rocket").hits[0].id == "2"
    assert collection.picture("1") == photo("cat")


def test_api_fetches_nothing_from_a_private_address(client, collection, tmp_path):
    with web_server({"/cat": (200, {}, photo("cat"))}) as web:
        item = collection.put(new_item("1", {"title": "Pet"}, f"{web.url}/cat"))
        (tmp_path / "shop.csv").write_text(f"id,title,image\n2,Pet,{web.url}/cat")
        job = client.wait(collection.ingest(tmp_path / "shop.csv"))
        assert ("not at a public address" in item.errors[0], job.counts.failed) == (True, 1)
        assert not web.asked


def test_api_reads_no_path_outside_its_roots(client, collection, tmp_path):
    (tmp_path / "link.webp").symlink_to(OUTSIDE)
    for path in (OUTSIDE, tmp_path / "link.webp", OUTSIDE.with_name("absent.jpg"), tmp_path / f"{'../' * 20}{OUTSIDE}"):
        with pytest.raises(PermissionDeniedError, match="--root"):
            collection.ingest(path)
        with pytest.raises(PermissionDeniedError, match="--root"):
            collection.put(Item(id="1", pictures=[Picture(path=str(path))]))
    (tmp_path / "shop.csv").write_text(f"id,title,image\n1,Pet,{OUTSIDE}\n2,Pet,link.webp")
    job = client.wait(collection.ingest(tmp_path, tmp_path / "shop.csv"))
    assert [("--root" in failure.reason) for failure in client.list_failures(job.name)] == [True] * 3
    with pytest.raises(NotFoundError):
        collection.picture("1")


def test_file_swapped_for_a_link_is_not_served(client, collection, tmp_path):
    shutil.copy(OUTSIDE, tmp_path / "a.webp")
    collection.put(Item(id="1", pictures=[Picture(path=str(tmp_path / "a.webp"))]))
    (tmp_path / "a.webp").unlink()
    (tmp_path / "a.webp").symlink_to(OUTSIDE)
    with pytest.raises(NotFoundError):
        collection.picture("1")


def test_command_line_may_name_anything_and_the_api_may_put_its_item_back(ingest, collection):
    assert ingest(OUTSIDE)["added"] == 1
    [item] = collection.items()
    assert collection.put(item).state == Item.STATE_READY


def test_names_and_ids_never_become_paths(client, server):
    item_id = "../../escaped"
    collection = client.collection("a..b")
    collection.put(new_item(item_id, pictures=photo("cat")))
    assert collection.picture(item_id) == photo("cat")
    assert not [path for path in server.home.folder.parent.rglob("*") if "escaped" in path.name or "a..b" in path.name]
