import contextlib

import pytest

from crosslens.client import new_item
from crosslens.errors import InvalidArgumentError
from tests.product import eventually, photo


@pytest.fixture(scope="module")
def shop(client):
    collection = client.collection("filtered")
    collection.put_many(
        new_item(n, {"title": "summer dress", "colour": "Red" if n % 2 else "blue", "price": n}) for n in range(130)
    )
    collection.put(new_item("album", {"price": 500}, [photo("cat")] * 150))
    collection.put(new_item("coins", {"price": 501}, [photo("coins")]))
    return collection


def ids(response):
    return [hit.id for hit in response.hits]


def test_a_filter_applies_before_ranking(shop):
    assert sorted(ids(shop.search("summer dress", filter="colour:red AND price:[10 TO 14]"))) == ["11", "13"]
    assert ids(shop.search("summer dress", filter="price:501", limit=1)) == ["coins"]
    assert ids(shop.search(item="1", filter="id IN (1, 2)")) == ["2"]


def test_an_item_with_many_parts_does_not_crowd_out_the_others(shop):
    assert ids(shop.search(image=photo("cat"), filter="price:>=500")) == ["album", "coins"]


def test_a_filter_alone_lists_each_item_once_in_a_fixed_order(shop):
    first = shop.search(filter="price:>=5", limit=60)
    rest = shop.search(page_token=first.next_page_token, limit=200)
    assert sorted(ids(first) + ids(rest)) == sorted([*map(str, range(5, 130)), "album", "coins"])
    assert ids(first) + ids(rest) == ids(shop.search(filter="price:>=5", limit=200))
    assert ({hit.score for hit in first.hits}, rest.next_page_token) == ({0}, "")


def test_a_page_token_belongs_to_its_filter(shop):
    token = shop.search("dress", filter="colour:red", limit=1).next_page_token
    assert ids(shop.search("dress", filter="colour:red", page_token=token))
    with pytest.raises(InvalidArgumentError, match="another query"):
        shop.search("dress", filter="colour:blue", page_token=token)


@pytest.mark.parametrize("text", ["", "dress", "the"])
def test_an_unknown_field_gets_a_suggestion(shop, text):
    with pytest.raises(InvalidArgumentError, match=r"no item has the field Color; did you mean colour\?"):
        shop.search(text, filter="Color:red")


def test_filters_follow_the_collection_until_it_is_empty(collection):
    collection.put(new_item("a", {"title": "hat"}))
    assert ids(collection.search(filter="title:hat")) == ["a"]
    collection.patch("a", {"stock": 3})
    assert ids(collection.search(filter="stock:>0")) == ["a"]
    collection.delete("a")

    def any_field_is_accepted():
        with contextlib.suppress(InvalidArgumentError):
            return ids(collection.search("hat", filter="anything:x")) == []

    eventually(any_field_is_accepted)  # A delete returns before Qdrant has it.


def test_the_command_and_http_take_a_filter(shop, server, http):
    assert [hit["id"] for hit in server.home.json("search", "-c", "filtered", "--filter", "price:7")["hits"]] == ["7"]
    refused = http.post("/v1/collections/filtered/search", json={"filter": "price:[1 TO"})
    assert (refused.status_code, "at character" in refused.text) == (400, True)
