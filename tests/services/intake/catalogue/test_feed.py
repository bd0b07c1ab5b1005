import pytest

from crosslens.errors import InvalidArgumentError
from tests.product import DATA, needs_data


def rss(*items):
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss xmlns:g="http://base.google.com/ns/1.0"><channel><title>Shop</title>{body}</channel></rss>'


def test_items_of_one_group_stay_apart(read):
    first = """<g:id>007</g:id><title>Mug</title><description><![CDATA[<p>Big &amp; blue</p>]]></description>
        <g:additional_image_link>b.jpg</g:additional_image_link><g:image_link>a.jpg</g:image_link>
        <g:additional_image_link>c.jpg</g:additional_image_link><g:price>5.00 USD</g:price>
        <g:sale_price>4.50 USD</g:sale_price><g:item_group_id>1</g:item_group_id>
        <g:shipping><g:country>US</g:country></g:shipping>"""
    result = read(rss(first, "<g:id>8</g:id><g:item_group_id>1</g:item_group_id>"), "feed.xml")
    assert result.items == {
        "007": {
            "title": "Mug",
            "description": "Big & blue",
            "price": 5,
            "sale_price": 4.5,
            "item_group_id": "1",
            "shipping": {"country": "US"},
        },
        "8": {"item_group_id": "1"},
    }
    assert [uri[-5:] for uri in result.entries[0].pictures] == ["a.jpg", "b.jpg", "c.jpg"]


def test_atom_entry_takes_the_products_id(read):
    entry = '<id>tag:1</id><g:id>7</g:id><summary type="xhtml"><div>A <b>big</b> mug</div></summary><link href="/7"/>'
    content = f'<feed xmlns="http://www.w3.org/2005/Atom" xmlns:g="g"><id>shop</id><entry>{entry}</entry></feed>'
    assert read(content, "feed.atom").items == {"7": {"description": "A big mug", "link": "/7"}}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('<!DOCTYPE rss [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>' + rss("<title>&b;</title>"), "DOCTYPE"),
        ('<!DOCTYPE rss [<!ENTITY a SYSTEM "feed.xml">]>' + rss("<title>&a;</title>"), "DOCTYPE"),
        ('<!DOCTYPE rss SYSTEM "own.dtd">' + rss("<title>&a;</title>"), "DOCTYPE"),
        ('<?xml version="1.0" encoding="nonsense"?>' + rss(), "encoding"),
        (rss("<title>Mug</title>")[:-9], "not valid XML.*line 1"),
        (rss("<a>" * 50), "nested more than"),
        (rss(f"<title>{'a' * 5_000_000}</title>"), "limit of 4 MB"),
        ("<urlset/>", "Google Merchant"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_feed_is_refused(read, content, cause):
    with pytest.raises(InvalidArgumentError, match=cause):
        read(content, "feed.xml")


@needs_data
def test_real_feed(read):
    result = read((DATA / "shop-exports/google-merchant.xml").read_bytes(), "feed.xml")
    assert (len(result.entries), result.unreadable) == (561, [])
    assert (result.items["1"]["price"], result.items["1"]["sale_price"]) == (251, 151)
