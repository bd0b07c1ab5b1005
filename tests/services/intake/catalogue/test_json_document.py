import pytest

from crosslens.errors import InvalidArgumentError
from crosslens_intake.sources.catalogue.formats import json_document

ITEM = '{"id": "007", "title": "Mug"}'


@pytest.mark.parametrize(
    "content",
    [
        ITEM,
        f"\ufeff[{ITEM}]",
        f'{{"id": 1, "title": "Shop", "products": [{ITEM}]}}',
        f'{{"data": {{"links": [{{"a": 1}}, {{"a": 2}}], "mugs": [{ITEM}]}}}}',
    ],
)
def test_items_are_found_however_they_are_wrapped(read, content):
    assert read(content, "shop.json").items == {"007": {"title": "Mug"}}


def test_element_that_is_no_object_fails_alone(read):
    result = read(f"[5, {ITEM}]", "shop.json")
    assert list(result.items) == ["007"]
    assert result.unreadable[0].startswith("shop.json, item 1: not a JSON object")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"[{ITEM},\n", "not valid JSON at line 2"),
        (f"{ITEM}\n{ITEM}", r"\.jsonl"),
        ('{"a": 1}', "no list of items"),
        (f'{{"products": [], "categories": [{ITEM}]}}', "holds no items"),
        ("[" * 100_000, "nested more than"),
        (" " * 200_001, "may take up to"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_document_is_refused(read, monkeypatch, content, cause):
    monkeypatch.setattr(json_document, "LARGEST_BYTES", 200_000)
    with pytest.raises(InvalidArgumentError, match=cause):
        read(content, "shop.json")
