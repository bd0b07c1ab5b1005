"""Composed queries, confidence, facets, sorting, groups, boosts and explanations."""

import pytest

from crosslens.client import Boost, Clause, Tuning, new_item
from crosslens.errors import InvalidArgumentError
from tests.product import DEMO, photo

COLOURS = ("red", "Red", "blue", "green")


def ids(response):
    return [hit.id for hit in response.hits]


def counts(facet):
    return {each.value.lower(): each.count for each in facet.values}


@pytest.fixture(scope="module")
def shop(client):
    """240 socks, which is more than one search's first candidates, and 60 hats."""
    client.create_collection("socks", signals=["words"])
    collection = client.collection("socks")
    collection.put_many(
        new_item(
            f"i{n}",
            {"title": "Wool hat" if n % 5 == 0 else "Wool sock", "colour": COLOURS[n % 4], "price": n, "line": n % 7},
        )
        for n in range(300)
    )
    return collection


@pytest.fixture(scope="module")
def gallery(client):
    collection = client.collection("cats-and-others")
    subjects = [path.stem for path in sorted(DEMO.iterdir())] + ["cat", "cat"]
    collection.put_many(new_item(f"{subject[::-1]}{n}", pictures=photo(subject)) for n, subject in enumerate(subjects))
    return collection


def subjects(response):
    return [hit.id.rstrip("0123456789")[::-1] for hit in response.hits]


def test_present_things_are_confident_and_absent_ones_are_not(gallery):
    assert subjects(gallery.search("a cup of coffee", confident_only=True)) == ["coffee"]
    assert subjects(gallery.search(image=photo("cat"), confident_only=True)) == ["cat"] * 3
    absent = gallery.search("a giraffe", count=True)
    assert (absent.total, len(absent.hits), any(hit.confident for hit in absent.hits)) == (0, 12, False)


def test_weights_of_clauses_decide_and_a_negative_one_counts_against(gallery):
    def first(coffee, rocket):
        return subjects(
            gallery.search(clauses=[Clause(text="coffee", weight=coffee), Clause(image=photo("rocket"), weight=rocket)])
        )

    assert (first(3, 1)[0], first(1, 3)[0]) == ("coffee", "rocket")
    assert subjects(gallery.search("an animal"))[0] in ("cat", "horse")
    assert subjects(gallery.search("an animal", clauses=[Clause(text="a cat", weight=-1)]))[0] == "horse"
    assert subjects(gallery.search("an animal", clauses=[Clause(text="a horse", weight=-1)]))[0] == "cat"


def test_copies_collapse_and_diversity_spreads_them(gallery):
    collapsed = gallery.search("a cat", collapse_copies=True)
    assert (subjects(collapsed).count("cat"), len(collapsed.hits[0].grouped)) == (1, 2)
    assert subjects(gallery.search("a cat"))[:3] == ["cat"] * 3
    spread = subjects(gallery.search("a cat", diversity=0.7))
    assert (spread[0], "cat" in spread[1:3], len(spread)) == ("cat", False, 12)


def test_totals_and_facets_count_the_confident_hits_and_a_facet_ignores_its_own_filter(shop):
    found = shop.search("wool sock", filter="colour:red AND price:<100", facets=["colour", "price", "line"], limit=5)
    colour, price, line = found.facets
    assert (found.total, sum(counts(line).values())) == (40, 40)
    assert counts(colour) == {"red": 40, "blue": 20, "green": 20}
    assert (price.min, price.max) == (1, 297)
    assert shop.search("wool sock", count=True).total == 240
    assert counts(shop.search("sock", base_filter="colour:blue", facets=["colour"]).facets[0]) == {"blue": 60}


def test_sorting_takes_all_confident_hits_and_pages_through_them(shop):
    assert ids(shop.search("wool sock", order_by="price desc", limit=3)) == ["i299", "i298", "i297"]
    page, seen = shop.search("wool sock", order_by="price", limit=70), []
    while seen.extend(ids(page)) or page.next_page_token:
        page = shop.search(page_token=page.next_page_token, limit=70)
    assert seen == [f"i{n}" for n in range(300) if n % 5]


def test_browsing_can_be_sorted_and_faceted(shop):
    found = shop.search(order_by="-price", facets=["colour"], hidden=["i299"], limit=2)
    assert (ids(found), found.total, counts(found.facets[0])) == (
        ["i298", "i297"],
        299,
        {"red": 150, "blue": 75, "green": 74},
    )


def test_each_group_comes_once_over_all_pages(shop):
    first = shop.search("sock", group_by="line", limit=4)
    rest = shop.search(page_token=first.next_page_token, limit=50)
    assert sorted(hit.fields["line"] for hit in [*first.hits, *rest.hits]) == list(range(7))


def test_pinned_come_first_if_they_pass_the_filter_and_hidden_never_come(shop):
    found = ids(
        shop.search("sock", pinned=["i10", "absent", "i200", "i2"], hidden=["i1"], filter="price:<50", limit=100)
    )
    assert (found[:2], "i1" in found, len(found), len(set(found))) == (["i10", "i2"], False, 40, 40)


def test_boosts_reorder_and_the_shares_sum_to_the_score(shop):
    boosts = [Boost(field="price"), Boost(filter="colour:blue", weight=2)]
    found = shop.search("hat", boosts=boosts, explain=True)
    assert ids(found)[:2] == ["i290", "i270"]
    assert all(sum(hit.explanation.shares.values()) == pytest.approx(hit.score, abs=1e-3) for hit in found.hits)
    assert (set(found.hits[0].explanation.shares), found.hits[0].explanation.words) == ({"words", "boosts"}, ["hat"])


def test_weights_of_the_request_override_those_of_the_collection(collection):
    collection.put_many(
        [new_item("named", {"title": "Cat food"}, photo("coins")), new_item("shown", {"title": "Pet"}, photo("cat"))]
    )
    collection.tune(Tuning(weights={"words": 0}))
    assert ids(collection.search("cat"))[0] == "shown"
    assert ids(collection.search("cat", weights={"words": 5}))[0] == "named"


def test_brand_that_the_picture_cannot_show_comes_first(collection):
    titles = {path.stem: "Falcon print" if path.stem == "bricks" else "Plain print" for path in DEMO.iterdir()}
    collection.put_many(
        new_item(f"{n}-", {"title": title}, photo(subject)) for n, (subject, title) in enumerate(titles.items())
    )
    assert collection.search("falcon").hits[0].fields["title"] == "Falcon print"


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"facets": ["color"]}, "facets: no item has the field color; did you mean colour"),
        ({"order_by": "prise desc"}, "order_by: .* did you mean price"),
        ({"group_by": "lines"}, "group_by: .* did you mean line"),
        ({"boosts": [Boost(filter="color:red")]}, "boosts: .* did you mean colour"),
        ({"boosts": [Boost()]}, r"boosts\[0\]: a boost needs"),
        ({"diversity": float("nan")}, "diversity"),
        ({"weights": {"word": 1}}, "weights: there is no signal"),
        ({"weights": {"words": -1}}, "weights.words"),
        ({"clauses": [Clause(text="a", weight=float("inf"))]}, r"clauses\[0\].weight"),
        ({"clauses": [Clause(text="a")] * 17}, "up to 16"),
        ({"text": "", "clauses": [Clause(text="hat", weight=-1)]}, "something to look for"),
    ],
)
def test_bad_option_is_named(shop, query, message):
    with pytest.raises(InvalidArgumentError, match=message):
        shop.search(**{"text": "sock"} | query)


def test_command_and_http_take_the_same_options(shop, server, http):
    body = {
        "text": "wool",
        "clauses": [{"text": "hat", "weight": -1}],
        "facets": ["colour"],
        "boosts": [{"field": "price", "weight": 0.5}],
        "explain": True,
        "page_size": 3,
    }
    flags = [
        "wool",
        "--not",
        "hat",
        "--facet",
        "colour",
        "--boost",
        "price^0.5",
        "--explain",
        "--limit",
        3,
        "-c",
        "socks",
    ]
    over_http, by_command = (
        http.post("/v1/collections/socks/search", json=body).json(),
        server.home.json("search", *flags),
    )
    assert by_command | {"next_page_token": ""} == over_http | {"next_page_token": ""}
    assert "240 confident\ncolour: " in server.home.run("search", *flags).stdout


def test_facets_and_sorting_use_only_the_variants_that_pass(client, name):
    def jacket(*variants):
        return {
            "title": "Jacket",
            "variants": [dict(zip(("size", "colour", "price"), each, strict=True)) for each in variants],
        }

    client.create_collection(name, signals=["words"])
    jackets = client.collection(name)
    jackets.put_many(
        [
            new_item("a", jacket(("M", "blue", 50), ("L", "red", 160))),
            new_item("b", jacket(("M", "red", 80), ("S", "green", 20))),
        ]
    )
    assert counts(jackets.search(filter="size:L", facets=["colour"]).facets[0]) == {"red": 1}
    assert counts(jackets.search("jacket", filter="NOT colour:red price:<60", facets=["size"]).facets[0]) == {
        "m": 1,
        "s": 1,
    }
    assert ids(jackets.search("jacket", filter="size:M", order_by="price")) == ["a", "b"]
    assert ids(jackets.search("jacket", order_by="price")) == ["b", "a"]


def test_composed_query_is_confident_only_of_what_fits_every_clause(collection):
    items = [new_item(f"{n}-", {"title": "Blue print"}, path) for n, path in enumerate(sorted(DEMO.iterdir()))]
    collection.put_many([*items, new_item("red", {"title": "Red print"}, photo("cat"))])
    assert ids(collection.search("blue", image=photo("cat"), confident_only=True))[0] == "2-"
    assert collection.search("blue", image=photo("cat"), count=True).total <= 2
    assert collection.search("print", clauses=[Clause(text="blue", weight=-0.01)], count=True).total == 11


def test_hit_is_confident_if_its_picture_shows_the_words_that_its_title_lacks(collection):
    titles = {"cat": "Tabby poster", "rocket": "Launch poster", "horse": "Field poster", "coffee": "Morning print"}
    collection.put_many(new_item(name, {"title": title}, photo(name)) for name, title in titles.items())
    collection.put(new_item("other", {"title": "Tabby jigsaw"}, photo("cat")))
    assert [hit.id for hit in collection.search("cat poster").hits if hit.confident] == ["cat"]
    assert ids(collection.search("cat poster", order_by="title")) == ["cat"]
    assert collection.search("cat poster", filter='title:"Tabby poster"', count=True).total == 1
    for absent in ("dog poster", "unicorn poster", '"cat poster"'):
        assert collection.search(absent, count=True).total == 0
    assert collection.search("cat poster", clauses=[Clause(text="tabby", weight=-0.5)], count=True).total == 0
