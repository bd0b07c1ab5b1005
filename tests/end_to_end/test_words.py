import shutil

import grpc
import pytest

from crosslens.client import new_item
from crosslens.errors import InvalidArgumentError
from crosslens.v1.collections_pb2 import Tuning
from crosslens.v1.search_pb2 import SuggestRequest
from crosslens.v1.search_pb2_grpc import SearchServiceStub
from tests.product import DEMO, photo

ITEMS = {
    "p1": {"title": "Leather Jacket", "brand": "Zorblax", "shown": True},
    "p2": {"title": "LEATHER JACKET", "shown": True},
    "p3": {"title": "Jacket with Leather Trim", "variants": [{"sku": "JK-77-B"}, {"ean": 4006381333931}]},
    "p4": {"title": "Leather Sandals", "note": "supplier Lemuria", "shown": True},
    "p5": {"title": "The Who"},
    "p6": {"title": "Café T-Shirt", "shown": True},
    "p7": {"title": "Leather Leash", "shown": False},
    "p8": {"title": "赤いシャツ"},
}


def filled(collection):
    collection.put_many(new_item(item_id, fields) for item_id, fields in ITEMS.items())
    return collection


@pytest.fixture(scope="module")
def shop(client):
    collection = filled(client.collection("words-shop"))
    collection.put_many([new_item("X-900", pictures=[photo("cat")])])
    return collection


def first(collection, text, **options):
    return collection.search(text, **options).hits[0].id


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Leather Jacket", "p1"),
        (" LEATHER  JACKET", "p2"),
        ("jk77b", "p3"),
        ("4006381333931", "p3"),
        ("p4", "p4"),
        ("the who", "p5"),
        ("cafe tshirt", "p6"),
        ("x-900", "X-900"),
        ('jacket "with leather"', "p3"),
    ],
)
def test_an_exact_title_id_code_or_phrase_comes_first(shop, text, expected):
    assert first(shop, text) == expected


def test_a_file_is_found_by_its_name(collection, ingest, tmp_path):
    for name, subject in {"IMG_0042.jpg": "cat", "IMG_0043.jpg": "horse", "42.jpg": "coins"}.items():
        shutil.copy(DEMO / f"{subject}.jpg", tmp_path / name)
    ingest(tmp_path)
    for text, name in [("IMG_0042", "IMG_0042.jpg"), ("img_0043.JPG", "IMG_0043.jpg")]:
        assert collection.search(text).hits[0].fields["path"] == str(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "corrected"),
    [
        ("Red lether sandlas!", "Red leather sandals!"),
        ("zorblex", "zorblax"),
        ("t-shrit", "tshirt"),
        ("lleatherr", "leather"),
        ("zorblax", ""),
        ("zorblaxes", ""),
        ("feathers", ""),
        ("lether2", ""),
        ("jacket aus schwarzem lether", ""),
    ],
)
def test_only_unknown_words_are_corrected(shop, text, corrected):
    assert shop.search(text).corrected_text == corrected


def test_a_corrected_query_is_searched_as_if_it_were_typed(shop):
    mistyped, typed = ([(hit.id, hit.score) for hit in shop.search(text).hits] for text in ("lether", "leather"))
    assert mistyped == typed


def test_a_restored_collection_still_corrects(shop, server, client, name, tmp_path):
    server.home.run("backup", tmp_path / "shop.zip", "-c", "words-shop")
    server.home.run("restore", tmp_path / "shop.zip", "-c", name)
    assert client.collection(name).search("zorblex").corrected_text == "zorblax"


def test_a_field_of_weight_zero_is_neither_searched_nor_suggested(client, collection):
    assert first(filled(collection), "lemuria", signals=["words"]) == "p4"
    client.wait(client.get_job(collection.tune(Tuning(field_weights={"note": 0})).job))
    assert not collection.search("lemuria", signals=["words"]).hits
    assert not collection.suggest("lem")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("lea", ["leather", "leash"]),
        ("Leather sa", ["Leather sandals"]),
        ("sandals ja", []),
        ("caf", ["café"]),
        ("cafe t-sh", ["cafe t-shirt"]),
        ("シャ", ["シャツ"]),
        ("", []),
    ],
)
def test_the_last_word_is_completed(shop, text, expected):
    assert shop.suggest(text) == expected


def test_a_space_brings_the_likeliest_next_word(shop):
    assert shop.suggest("leather ", limit=1) == ["leather jacket"]


def test_nothing_hidden_is_suggested(shop, server):
    assert set(shop.suggest("le", filter="shown:true")) == {"leather", "lemuria"}
    with grpc.insecure_channel(server.grpc) as channel:
        request = SuggestRequest(collection=shop.name, text="le", filter="shown:true", fields=["title"])
        assert SearchServiceStub(channel).Suggest(request).suggestions == ["leather"]


def test_nothing_deleted_is_suggested(collection):
    filled(collection).delete("p7")
    assert collection.suggest("lea") == ["leather"]


@pytest.mark.parametrize(("options", "field"), [({"limit": 101}, "page_size"), ({"filter": "a:("}, "filter")])
def test_a_bad_request_for_suggestions_is_refused(shop, options, field):
    with pytest.raises(InvalidArgumentError, match=field):
        shop.suggest("le", **options)


def test_near_words_and_meant_punctuation_are_told_apart(client, name):
    client.create_collection(name, signals=["words"])
    books = client.collection(name)
    titles = ["C# Primer", "C++ Primer", "Jony jute basics", "Nails 1.5 mm", "Nails 15 mm"]
    books.put_many(new_item(title, {"title": title}) for title in titles)
    assert [books.search(text).corrected_text for text in ("sony", "jupe", "asics", "jnoy")] == ["", "", "", "jony"]
    assert [books.search(text).hits[0].id for text in ("c++ primer", "c++", "nails 15mm")] == [
        titles[1],
        titles[1],
        titles[4],
    ]


def test_typing_mistake_is_mended_only_with_the_words_of_items_that_pass_the_base_filter(collection):
    shop = filled(collection)
    assert shop.search("zorblux", base_filter="shown:true").corrected_text == "zorblax"
    assert shop.search("zorblux", filter="shown:false").corrected_text == "zorblax"
    assert shop.search("zorblux", base_filter="shown:false").corrected_text == ""
    shop.put_many(new_item(n, {"title": "Zorblux Zorblix", "shown": False}) for n in range(3))
    mended = [shop.search(typed, base_filter="shown:true").corrected_text for typed in ("zorblux", "zorblex")]
    assert mended == ["zorblax", "zorblax"]
