import pytest

from crosslens.client import Boost, Clause, from_struct, new_item
from crosslens.errors import InvalidArgumentError, NotFoundError, PermissionDeniedError, ResourceExhaustedError
from tests.product import photo

SEARCH, SHOP = "/v1/collections/store/search", "https://shop.example"


@pytest.fixture(scope="module")
def store(keyed):
    """Cups 0 to 9, of which the even ones are on sale."""
    keyed.admin.create_collection("store", signals=["words"])
    fields = [{"title": "Cup", "price": n, "cost": n / 2, "state": "draft" if n % 2 else "live"} for n in range(10)]
    store = keyed.admin.collection("store")
    store.put_many(new_item(n, each, [photo("coffee")] if n < 2 else []) for n, each in enumerate(fields))
    return store


@pytest.fixture
def front(keyed, store):
    with keyed.client(keyed.key(collections=["store"], fields=["title", "price"], filter="state:live")) as client:
        yield client.collection("store")


def ids(response):
    return sorted(int(hit.id) for hit in response.hits)


def test_hits_hold_only_its_fields(front):
    assert {tuple(from_struct(hit.fields)) for hit in front.search("cup").hits} == {("price", "title")}


def test_forced_filter_holds_whatever_is_given(front):
    assert ids(front.search("cup")) == [0, 2, 4, 6, 8]
    assert ids(front.search(filter="price:<5")) == [0, 2, 4]
    assert ids(front.search("cup", filter="price:<3 OR price:>6 OR id:5")) == [0, 2, 8]
    with pytest.raises(InvalidArgumentError):
        front.search("cup", filter="price:1) OR (price:3")


def test_hidden_field_is_refused_as_one_that_does_not_exist(front):
    messages = set()
    for field in ("cost", "nothing"):
        with pytest.raises(PermissionDeniedError) as caught:
            front.search("cup", filter=f"price:1 OR NOT {field}.inner:<3")
        messages.add(str(caught.value).replace(field, "X"))
    assert messages == {'this key may name only the fields price, title, not "X"'}


@pytest.mark.parametrize(("forced", "given"), [("", "costs:1"), ("stat:live", "")])
def test_advice_on_an_unknown_field_names_no_hidden_one(keyed, store, forced, given):
    with pytest.raises(InvalidArgumentError, match=r"cost|stat"):
        store.search("cup", filter=forced or given)
    with (
        keyed.client(keyed.key(fields=["costs"], filter=forced)) as client,
        pytest.raises(InvalidArgumentError) as caught,
    ):
        client.collection("store").search("cup", filter=given)
    assert not any(hidden in str(caught.value) for hidden in ("cost", "stat"))


def test_filtered_item_seems_not_to_exist(front, store):
    assert ids(front.search(item="0")) == [2, 4, 6, 8]
    assert front.picture("0") == photo("coffee")
    for ask in (lambda source, id: source.search(item=id), lambda source, id: source.picture(id)):
        with pytest.raises(NotFoundError) as hidden:
            ask(front, "1")
        with pytest.raises(NotFoundError) as missing:
            ask(store, "77")
        assert str(hidden.value) == str(missing.value).replace("77", "1")


def test_page_token_of_another_key_is_refused(front, store):
    with pytest.raises(InvalidArgumentError, match="page_token"):
        front.search(page_token=store.search("cup", limit=1).next_page_token)


def test_later_pages_keep_to_the_filter_and_drop_what_was_withdrawn(front, store):
    first = front.search("cup", limit=2)
    rest = ids(front.search(page_token=first.next_page_token))
    assert sorted(ids(first) + rest) == [0, 2, 4, 6, 8]
    assert ids(front.search("cup", page_token=first.next_page_token)) == rest
    store.patch(str(rest[0]), {"state": "draft"})
    assert ids(front.search(page_token=first.next_page_token)) == rest[1:]
    store.patch(str(rest[0]), {"state": "live"})


def test_only_its_origins_get_cors_headers(keyed, store):
    secret, elsewhere = keyed.key(origins=[SHOP]), "https://other.example"
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    preflight = keyed.http("OPTIONS", SEARCH, headers=asking | {"Origin": SHOP})
    assert "Authorization" in preflight.headers["Access-Control-Allow-Headers"]
    answers = [
        preflight,
        keyed.http("POST", SEARCH, secret, {"Origin": SHOP}, json={"text": "cup"}),
        keyed.http("POST", SEARCH, secret, {"Origin": SHOP}, json={}),
        keyed.http("OPTIONS", SEARCH, headers=asking | {"Origin": elsewhere}),
        keyed.http("POST", SEARCH, secret, {"Origin": elsewhere}, json={"text": "cup"}),
        keyed.http("POST", SEARCH, keyed.secret, {"Origin": SHOP}, json={"text": "cup"}),
    ]
    shared = [(each.status_code, each.headers.get("Access-Control-Allow-Origin")) for each in answers]
    assert shared == [(204, SHOP), (200, SHOP), (400, SHOP), (403, None), (403, None), (403, None)]


def test_origin_of_a_key_gets_nothing_without_it_on_plain_loopback(client, http, name):
    secret, path = client.create_key(name, origins=[SHOP]).secret, "/v1/collections/default/search"
    assert http.post(path, json={"text": "a"}, headers={"Origin": SHOP}).status_code == 403
    with_key = {"Origin": SHOP, "Authorization": f"Bearer {secret}"}
    assert http.post(path, json={"text": "a"}, headers=with_key).status_code == 200


def test_rate_counts_both_ports_and_says_how_long_to_wait(keyed, store):
    secret = keyed.key(calls_per_minute=1, origins=[SHOP])
    with keyed.client(secret) as client:
        assert client.collection("store").search("cup").hits
        refused = keyed.http("POST", SEARCH, secret, {"Origin": SHOP}, json={"text": "cup"})
        with pytest.raises(ResourceExhaustedError) as caught:
            client.collection("store").search("cup")
    assert (refused.status_code, refused.headers["Access-Control-Allow-Origin"]) == (429, SHOP)
    assert 0 < caught.value.retry_seconds <= int(refused.headers["Retry-After"]) <= 60


def test_no_option_of_a_search_reaches_past_its_fields_or_filter(front):
    for option in ({"facets": ["cost"]}, {"order_by": "cost desc"}, {"group_by": "cost"}, {"base_filter": "cost:1"}):
        with pytest.raises(PermissionDeniedError):
            front.search("cup", **option)
    for boost in (Boost(field="cost"), Boost(filter="cost:>1")):
        with pytest.raises(PermissionDeniedError):
            front.search("cup", boosts=[boost])
    with pytest.raises(NotFoundError):
        front.search("cup", clauses=[Clause(item="1", weight=-1)])
    with pytest.raises(PermissionDeniedError):
        front.related_terms("cup")
    found = front.search("cup", filter="price:<3", facets=["price"], pinned=["1"], explain=True)
    assert (ids(found), [each.value for each in found.facets[0].values]) == ([0, 2], ["0", "2", "4", "6", "8"])
    assert not found.hits[0].explanation.words


def test_facet_does_not_ignore_the_forced_filter(keyed, store):
    with keyed.client(keyed.key(filter="state:live")) as client:
        [facet] = client.collection("store").search(filter="state:*", facets=["state"]).facets
    assert [(each.value, each.count) for each in facet.values] == [("live", 5)]


@pytest.mark.parametrize("key_first", [True, False])
def test_text_of_a_hidden_field_changes_no_answer(keyed, name, key_first):
    def make_key():
        return keyed.key(collections=[name], fields=["title"])

    shop, secret = keyed.admin.collection(name), key_first and make_key()
    for id, supplier in (("a", "Zorblax"), ("b", "Quuxcorp")):
        fields = {"title": "Marimekko cup", "supplier": supplier, "sku": f"{supplier}-7"}
        shop.put_many([new_item(id, fields), new_item(f"{id}-shown", fields, photo("coffee"))])
    assert {hit.id for hit in shop.search("zorblax", signals=["words"]).hits} == {"a", "a-shown"}
    with keyed.client(secret or make_key()) as client:
        front = client.collection(name)
        for text in ("zorblax", "zorblaz", "Zorblax-7", '"zorblax"'):
            assert not front.search(text, signals=["words"]).hits
        for text in ("zorblax", "cup zorblax"):
            scores = {hit.id: hit.score for hit in front.search(text).hits}
            assert scores.get("a") == scores.get("b") and scores["a-shown"] == scores["b-shown"]
        assert not front.search("marimeko zorblax", signals=["words"]).hits  # As for any word that no item has.
        assert (front.suggest("zorblax "), front.suggest("marimekko c")) == ([], ["marimekko cup"])
        for text, found in (("marimeko", 4), ('"marimekko cup"', 4), ("b-shown", 1)):
            assert front.search(text, signals=["words"], count=True).total == found


def test_command_returns_once_its_key_finds_the_items(keyed, name):
    keyed.admin.create_collection(name, signals=["words"])
    keyed.admin.collection(name).put_many(new_item(n, {"title": "Cup"}) for n in range(1000))
    secret = keyed.server.home.run("keys", "create", name, "-c", name, "--fields", "title").stdout.strip()
    assert all(job.done for job in keyed.admin.list_jobs(name))
    with keyed.client(secret) as client:
        assert client.collection(name).search("cup", count=True).total == 1000


def test_new_key_is_warned_of_fields_that_no_item_has(keyed, name):
    keyed.admin.collection(name).put(new_item("1", {"title": "Cup", "status": "active", "list price": 3}))
    limits = "--fields", "titel,list price", "--filter", "stauts:active"
    said = keyed.server.home.run("keys", "create", name, "-c", name, *limits).stderr
    assert "did you mean title?" in said and "did you mean status?" in said and said.count("Warning") == 2
