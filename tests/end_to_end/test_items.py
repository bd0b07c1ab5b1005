import base64

import pytest

from crosslens.client import new_item
from crosslens.errors import NotFoundError
from crosslens.fields import from_struct
from crosslens.v1.items_pb2 import Item
from tests.product import eventually, photo


def words(collection, text):
    return [hit.id for hit in collection.search(text, signals=["words"]).hits]


def test_put_item_reads_back_with_its_fields_and_picture(collection):
    fields = {"title": "Mug", "price": 9.5, "sizes": ["S", "M"], "stock": {"north": 3}, "sale": True}
    assert collection.put(new_item("mug", fields, [photo("coffee")])).state == Item.STATE_READY
    assert from_struct(collection.get("mug").fields) == fields
    assert collection.picture("mug") == photo("coffee")


def test_patched_price_shows_at_once_and_costs_no_inference(collection, server):
    collection.put_many(
        [new_item("mug", {"title": "Mug", "price": 9}, [photo("coffee")]), new_item("tea", {"title": "Tea"})]
    )
    before = server.home.inferences()
    collection.patch_many({"mug": {"price": 7}, "tea": {"price": 3}}, wait=False)
    assert {hit.id: hit.fields["price"] for hit in collection.search("a cup").hits} == {"mug": 7, "tea": 3}
    eventually(lambda: all(item.state == Item.STATE_READY for item in collection.items()))
    assert before
    assert server.home.inferences() == before


def test_patched_title_changes_the_words_and_keeps_the_picture(collection, server):
    collection.put(new_item("mug", {"title": "Plain mug", "colour": "red"}, [photo("coffee")]))
    before, cosine = server.home.inferences(), collection.search("coffee").hits[0].signals["semantic"]
    patched = collection.patch("mug", {"title": "Fancy beaker", "colour": None})
    assert from_struct(patched.fields) == {"title": "Fancy beaker"}
    assert (words(collection, "beaker"), words(collection, "plain red")) == (["mug"], [])
    assert collection.search("coffee").hits[0].signals["semantic"] == cosine
    assert server.home.inferences() == before


def test_put_with_fewer_pictures_leaves_no_old_part_or_file(collection, server):
    originals = set(server.home.find_blobs("collections/*/originals/*"))
    collection.put(new_item("a", pictures=[photo("coins"), photo("cat")]))
    collection.put(new_item("a", pictures=[photo("coins")]))
    assert collection.search(image=photo("cat")).hits[0].signals["semantic"] < 0.8
    assert len(set(server.home.find_blobs("collections/*/originals/*")) - originals) == 1
    collection.delete("a")
    assert set(server.home.find_blobs("collections/*/originals/*")) == originals


def test_item_that_is_read_changed_and_put_back_keeps_its_picture(collection):
    item = collection.put(new_item("a", {"title": "Old"}, [photo("cat")]))
    item.fields["title"] = "New"
    assert collection.put(item).errors == []
    assert collection.picture("a") == photo("cat")


def test_deleted_item_is_gone_at_once_and_can_come_back(collection):
    collection.put_many([new_item("a", {"title": "sock"}), new_item("b", {"title": "sock"})])
    collection.delete("a")
    assert words(collection, "sock") == [item.id for item in collection.items()] == ["b"]
    with pytest.raises(NotFoundError):
        collection.get("a")
    collection.put(new_item("a", {"title": "boot"}))
    assert (words(collection, "sock"), words(collection, "boot")) == (["b"], ["a"])


def test_the_last_of_many_quick_writes_wins(collection):
    for name in ("cat", "coins", "rocket", "horse"):
        collection.put(new_item("a", {"title": name}, [photo(name)]), wait=False)
    collection.patch("a", {"price": 1})
    assert collection.search(image=photo("horse")).hits[0].signals["semantic"] > 0.99
    assert words(collection, "cat coins rocket") == []


def test_batch_with_a_missing_item_changes_nothing(collection):
    collection.put(new_item("a", {"title": "sock", "price": 1}))
    with pytest.raises(NotFoundError, match='"b"'):
        collection.patch_many({"a": {"price": 2}, "b": {"price": 2}})
    with pytest.raises(NotFoundError, match='"b"'):
        collection.delete_many(["a", "b"])
    assert collection.get_many(["a"])[0].fields["price"] == 1


def test_bad_picture_is_reported_and_the_item_is_found_by_its_text(collection):
    titled, bare = collection.put_many([new_item("a", {"title": "sock"}, [b"junk"]), new_item("b", pictures=[b"junk"])])
    assert (titled.state, bare.state) == (Item.STATE_READY, Item.STATE_FAILED)
    assert "picture 0 is not in a format" in titled.errors[0]
    assert [hit.id for hit in collection.search("hosiery").hits] == ["a"]


@pytest.mark.parametrize("item_id", ["a/b", "../up", "50% off?", "ünï 猫", "x:batchGet", "a%2Fb", "00123"])
def test_any_id_works_through_grpc_and_http(collection, http, item_id):
    item = collection.put(new_item(item_id, {"title": "sock"}, [photo("cat")]))
    assert http.get(f"/v1/{item.name}").json()["id"] == item_id
    picture = http.get(f"/v1/{item.pictures[0].name}")
    assert (picture.headers["content-type"], picture.content) == ("image/jpeg", photo("cat"))


def test_every_item_method_works_over_http(http, name):
    items = f"/v1/collections/{name}/items"
    picture = {"data": base64.b64encode(photo("cat")).decode()}
    assert http.put(f"{items}/1", json={"fields": {"price": 5}, "pictures": [picture]}).json()["state"] == "STATE_READY"
    http.post(f"{items}:batchPut", json={"items": [{"id": n, "fields": {"title": "sock"}} for n in "234"]})
    http.patch(f"{items}/1", json={"fields": {"price": 6}})
    http.post(f"{items}:batchPatch", json={"patches": [{"id": "2", "fields": {"price": 7}}]})
    assert [item["fields"]["price"] for item in http.get(f"{items}:batchGet?ids=2&ids=1").json()["items"]] == [7, 6]
    assert http.delete(f"{items}/3").json() == {}
    first = http.get(items, params={"page_size": 2}).json()
    second = http.get(items, params={"page_token": first["next_page_token"]}).json()
    assert [item["id"] for item in first["items"] + second["items"]] == ["1", "2", "4"]
    http.post(f"{items}:batchDelete", json={"ids": ["1", "2", "4"]})
    assert http.get(items).json() == {"items": [], "next_page_token": ""}


def test_whole_numbers_come_back_whole(http, name):
    item = http.put(
        f"/v1/collections/{name}/items/1", json={"fields": {"year": 2011, "sizes": [38, 38.5], "title": "Boot"}}
    )
    assert '"sizes": [38, 38.5], "title": "Boot", "year": 2011}' in item.text


def test_client_takes_one_picture_or_id_for_a_list_of_one(collection):
    assert len(collection.put(new_item(7, pictures=photo("cat"))).pictures) == 1
    collection.put(new_item("77", {"title": "Boot"}))
    collection.delete_many("77")
    assert [item.id for item in collection.items()] == ["7"]
