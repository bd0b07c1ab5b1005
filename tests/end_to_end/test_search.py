import base64
import io

import pytest
from PIL import Image

from crosslens.as_json import to_dict
from crosslens.client import new_item
from crosslens.errors import InvalidArgumentError, NotFoundError
from tests.product import DEMO, photo


@pytest.fixture(scope="module")
def photos(client):
    collection = client.collection("photos")
    collection.put_many(new_item(path.stem, pictures=[path]) for path in DEMO.iterdir())
    return collection


def ids(response):
    return [hit.id for hit in response.hits]


def cropped(name):
    picture, buffer = Image.open(DEMO / f"{name}.jpg"), io.BytesIO()
    picture.crop((20, 20, picture.width - 40, picture.height - 30)).save(buffer, "PNG")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a tabby cat", "cat"),
        ("A WOMAN IN A SPACE SUIT", "astronaut"),
        ("eine Tasse Kaffee", "coffee"),
        ("ロケットの打ち上げ", "rocket"),
        ("a man filming with a tripod", "photographer"),
    ],
)
def test_text_finds_its_picture(photos, text, expected):
    assert ids(photos.search(text))[0] == expected


def test_picture_finds_its_original(photos):
    assert ids(photos.search(image=cropped("rocket")))[0] == "rocket"


def test_stored_item_finds_its_like_and_is_left_out(collection):
    pictures = {"cat": photo("cat"), "crop": cropped("cat"), "coins": photo("coins")}
    collection.put_many(new_item(name, pictures=[data]) for name, data in pictures.items())
    assert ids(collection.search(item="cat")) == ["crop", "coins"]


def test_picture_finds_text_only_items(collection):
    titles = {"pet": "Tabby cat", "drink": "Espresso in a cup", "space": "Rocket on its launch pad"}
    collection.put_many(new_item(name, {"title": title}) for name, title in titles.items())
    assert [ids(collection.search(image=photo(name)))[0] for name in ("cat", "coffee", "rocket")] == list(titles)


def test_the_only_text_among_pictures_stands_out_when_it_matches_and_not_otherwise(collection):
    others = [new_item(path.stem, pictures=[path]) for path in DEMO.iterdir() if path.stem != "cat"]
    collection.put_many([*others, new_item("text", {"title": "A tabby cat"})])
    assert ids(collection.search(image=photo("cat")))[0] == "text"
    assert ids(collection.search("a rocket"))[0] == "rocket"


def test_item_is_found_by_any_of_its_pictures_and_the_hit_names_the_one(collection):
    both = new_item("both", pictures=[photo("coins"), photo("cat")])
    collection.put_many([both, new_item("other", pictures=[photo("coffee")])])
    found = collection.search("a cat")
    assert ids(found) == ["both", "other"]
    assert found.hits[0].part.picture == f"{collection.name}/items/both/pictures/1"


def test_fusion_finds_what_neither_signal_finds_alone(collection):
    items = {"a": ("Zorblat", "coffee"), "b": ("Quenby", "cat"), "c": ("Zorblat", "cat"), "d": ("Quenby", "coins")}
    collection.put_many(new_item(name, {"title": title}, [photo(of)]) for name, (title, of) in items.items())
    assert ids(collection.search("zorblat cat"))[0] == "c"
    assert ids(collection.search("zorblat cat", signals=["words"])) == ["a", "c"]
    assert ids(collection.search("zorblat cat", signals=["semantic"]))[:2] == ["b", "c"]


def test_words_are_stemmed_and_urls_and_stop_words_match_nothing(collection):
    collection.put(new_item("shoe", {"title": "The running shoes", "link": "https://shop.example/boots"}))
    assert ids(collection.search("RUN shoe", signals=["words"])) == ["shoe"]
    assert ids(collection.search("the boots", signals=["words"])) == []


def test_text_and_picture_count_together(collection):
    items = {"a": ("Quenby", "cat"), "b": ("Zorblat", "cat"), "c": ("Zorblat", "coins")}
    collection.put_many(new_item(name, {"title": title}, [photo(of)]) for name, (title, of) in items.items())
    assert ids(collection.search("zorblat", image=cropped("cat")))[0] == "b"


def test_pages_neither_repeat_nor_skip_while_the_collection_changes(client, name):
    client.create_collection(name, signals=["words"])
    collection = client.collection(name)
    collection.put_many(new_item(f"{n:03}", {"title": "sock " + "filler " * (n % 7)}) for n in range(330))
    page = collection.search("sock", limit=45)
    seen = ids(page)
    collection.delete(seen[0])
    collection.put(new_item("new", {"title": "sock sock"}))
    while page.next_page_token:
        page = collection.search(page_token=page.next_page_token, limit=45)
        seen += ids(page)
    assert sorted(set(seen) - {"new"}) == [f"{n:03}" for n in range(330)]
    assert len(seen) == len(set(seen))


def test_page_token_of_another_query_is_refused(photos):
    token = photos.search("a cat", limit=2).next_page_token
    with pytest.raises(InvalidArgumentError, match="another query"):
        photos.search("a dog", page_token=token)


@pytest.mark.parametrize("query", [{"text": "something to drink"}, {"item": "cat"}, {"image": DEMO / "horse.jpg"}])
def test_command_grpc_and_http_give_the_same_hits(photos, http, server, query):
    [(kind, value)] = query.items()
    body = {kind: base64.b64encode(value.read_bytes()).decode() if kind == "image" else value}
    over_http = http.post("/v1/collections/photos/search", json=body).json()
    arguments = [value] if kind == "text" else [f"--{kind}", value]
    assert len(over_http["hits"]) >= 9
    assert to_dict(photos.search(**query)) == over_http
    assert server.home.json("search", *arguments, "-c", "photos") == over_http


def test_missing_collection_and_item_are_named(client, photos):
    with pytest.raises(NotFoundError, match='no collection "nowhere"'):
        client.collection("nowhere").search("a cat")
    with pytest.raises(NotFoundError, match='no item "dog"'):
        photos.search(item="dog")
