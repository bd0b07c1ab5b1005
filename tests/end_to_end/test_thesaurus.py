import io

import pytest
from PIL import Image, ImageDraw

from crosslens.client import new_item
from crosslens.errors import InvalidArgumentError, NotFoundError
from crosslens.v1.search_pb2 import Clause


def drawing(colour, shape, number):
    picture, buffer = Image.new("RGB", (96, 96), "white"), io.BytesIO()
    getattr(ImageDraw.Draw(picture), shape)((8 + 3 * number, 12, 70 + 2 * number, 84 - number), colour)
    picture.save(buffer, "PNG")
    return buffer.getvalue()


def drawn(colour, shape, title):
    return [new_item(f"{colour}-{shape}-{n}", {"title": title}, [drawing(colour, shape, n)]) for n in range(5)]


@pytest.fixture(scope="module")
def shapes(client):
    collection = client.collection("shapes")
    for colour in ("red", "blue"):
        collection.put_many(drawn(colour, "ellipse", f"Acme {colour} Circles, (Bubbles)"))
        collection.put_many(drawn(colour, "rectangle", f"Acme {colour} Boxes"))
    return collection


def cosines(response):
    return {hit.id: hit.signals["semantic"] for hit in response.hits}


def test_related_terms_are_spelt_as_items_spell_them(shapes, http):
    assert [each.term for each in shapes.related_terms("circle", limit=1)] == ["Bubbles"]
    answer = http.get("/v1/collections/shapes/relatedTerms", params={"text": "BUBBLE"}).json()
    assert answer["terms"][0]["term"] == "Circles"


@pytest.mark.parametrize("text", ["zebra", "acme", "the", "?!"])
def test_unknown_term_or_filler_has_no_related_terms(shapes, text):
    assert not shapes.related_terms(text)


def test_thesaurus_follows_the_collection(collection):
    collection.put_many([new_item("note", {"title": "circles"})])
    assert not collection.related_terms("circles")
    collection.put_many(drawn("red", "ellipse", "circles bubbles") + drawn("blue", "rectangle", "boxes"))
    assert [each.term for each in collection.related_terms("circles")] == ["bubbles"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (" ", {}, "text: give a word"),
        ("a" * 10_001, {}, "text: a query may be up to"),
        ("red", {"limit": 101}, "page_size: 101 is not between"),
        ("red", {"limit": -1}, "page_size: -1 is not between"),
        ("red", {"signal": "smell"}, 'signal: there is no signal "smell"'),
        ("red", {"signal": "words"}, "not a visual signal; use semantic"),
    ],
    ids=range(6),
)
def test_bad_request_is_refused(shapes, text, options, message):
    with pytest.raises(InvalidArgumentError, match=message):
        shapes.related_terms(text, **options)


def test_missing_collection_is_named(collection, name):
    with pytest.raises(NotFoundError, match=name):
        collection.related_terms("red")


@pytest.mark.parametrize("seed", [{"item": "red-ellipse-0"}, {"image": drawing("red", "ellipse", 6)}], ids="+".join)
def test_text_decides_in_what_respect_hits_resemble_the_seed(shapes, seed):
    def colour_over_shape(text):
        clauses = [Clause(text=text, weight=0.001)]
        hits = shapes.search(**seed, clauses=clauses, signals=["semantic"], reweight=True).hits
        scores = {hit.id: hit.score for hit in hits}
        return scores["red-rectangle-2"] - scores["blue-ellipse-2"]

    assert colour_over_shape("red") > 0 > colour_over_shape("circles")


def test_item_alone_is_reweighted_by_its_title(shapes):
    plain, reweighted = (shapes.search(item="red-ellipse-0", reweight=reweight) for reweight in (False, True))
    assert cosines(plain) != cosines(reweighted)
    assert reweighted.hits[0].id.startswith("red-ellipse")


@pytest.mark.parametrize(
    "query",
    [
        {"text": "red circles"},
        {"image": drawing("red", "ellipse", 6)},
        {"image": drawing("red", "ellipse", 6), "text": "zebra"},
        {"image": drawing("red", "ellipse", 6), "clauses": [Clause(text="blue", weight=-1)]},
        {"filter": "title:*"},
    ],
    ids="+".join,
)
def test_query_without_a_seed_or_a_wanted_term_is_left_alone(shapes, query):
    assert shapes.search(**query, reweight=True).hits == shapes.search(**query).hits
