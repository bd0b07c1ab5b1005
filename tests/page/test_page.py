import base64
import os
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from crosslens.client import new_item
from tests.page.looking import assert_accessible, box, take_refusals, tiles
from tests.product import DEMO, Server, photo
from tests.scenes import flat

MARKUP = '<img src=x onerror="console.error(1)"><b id=bold>'
DROP = """([name, data]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0))], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def drop(page, name, data):
    page.evaluate(DROP, [name, base64.b64encode(data).decode()])


def expect_loaded(image):
    expect(image).not_to_have_js_property("naturalWidth", 0)


def test_typing_searches_marks_where_the_confident_hits_end_and_outlasts_a_reload(page, prints):
    page.goto("/?c=prints")
    box(page).press_sequentially("a cup of coffee")
    for _ in range(2):
        expect(page.locator(".divider")).to_have_text("1 good match above. These are less sure.")
        expect(tiles(page).first).to_contain_text(prints["coffee"])
        expect(page).to_have_url(re.compile(r"q=a\+cup\+of\+coffee"))
        expect(tiles(page)).to_have_count(10)
        page.reload()
    expect_loaded(tiles(page).first.locator("img"))


def test_dropped_picture_becomes_a_chip_and_finds_its_like(page, prints):
    page.goto("/?c=prints")
    expect(tiles(page)).to_have_count(10)
    drop(page, "mine.jpg", photo("rocket"))
    expect(page.locator(".divider")).to_be_visible()
    expect(tiles(page).first).to_contain_text(prints["rocket"])
    page.get_by_role("button", name="Remove your picture").click()
    expect(page.get_by_role("status")).to_have_text("10 items")


def test_chip_counts_for_or_against_and_back_undoes_it(page, prints):
    page.goto("/?c=prints")
    for text in ("an animal", "a cat"):
        box(page).fill(text)
        box(page).press("Enter")
    expect(tiles(page).first).to_contain_text(prints["cat"])
    page.get_by_role("button", name="not a cat").click()
    expect(tiles(page).first).to_contain_text(prints["horse"])
    page.go_back()
    expect(tiles(page).first).to_contain_text(prints["cat"])


def test_facet_range_and_sort(page, prints):
    page.goto("/?c=prints")
    page.get_by_label('say "ash"').check()
    expect(tiles(page)).to_have_count(5)
    expect(page.get_by_label("oak")).to_be_visible()
    page.get_by_label("Price to").fill("50")
    page.get_by_label("Price to").press("Enter")
    page.get_by_label("Order").select_option("price desc")
    expect(tiles(page)).to_have_text([re.compile(f"Print {n}") for n in (5, 3, 1)])


def test_keyboard_reaches_a_hit_its_reasons_and_more_like_it(page, prints):
    page.goto("/?c=prints&q=print+of+a+cat")
    expect(tiles(page)).to_have_count(10)
    tiles(page).nth(1).focus()
    for key in ("ArrowLeft", "Enter"):
        page.keyboard.press(key)
    detail = page.get_by_role("dialog")
    expect(detail).to_contain_text(re.compile(f"{prints['cat']}.*What it shows.*It has the words: print"))
    detail.get_by_role("button", name="More like this").press("Enter")
    expect(tiles(page)).to_have_count(9)
    page.keyboard.press("/")
    expect(box(page)).to_be_focused()


def test_focus_stays_on_its_hit_when_the_rows_are_packed_again(page, prints):
    page.goto("/?c=prints&q=print+of+a+cat")
    expect(tiles(page)).to_have_count(10)
    tiles(page).nth(1).focus()
    rows = page.locator(".grid .row")
    wide = rows.count()
    page.set_viewport_size({"width": 360, "height": 800})
    expect(rows).not_to_have_count(wide)
    expect(tiles(page).nth(1)).to_be_focused()


def test_photos_are_shown_by_month_and_a_tiff_opens_large(page, ingest, name, tmp_path):
    Image.open(DEMO / "cat.jpg").resize((1500, 1000)).save(tmp_path / "2021-03-04.tif")
    (tmp_path / "2019-07-14.jpg").write_bytes(photo("coins"))
    (tmp_path / "2019-07-01.txt").write_text("We counted the coins.")
    ingest(tmp_path)
    page.goto(f"/?c={name}")
    expect(page.locator(".grid h2")).to_have_text(["March 2021", "July 2019"])
    expect(tiles(page).last).to_contain_text("We counted the coins.")
    tiles(page).first.click()
    expect(page.locator(".stage img").last).to_have_js_property("naturalWidth", 1500)


def test_grid_grows_as_it_is_scrolled(page, client, name):
    client.create_collection(name, signals=["words"])
    client.collection(name).put_many(new_item(n, {"title": f"Sock {n}"}) for n in range(300))
    page.goto(f"/?c={name}&q=sock")
    for count in (240, 300):
        page.locator(".end").scroll_into_view_if_needed()
        expect(tiles(page)).to_have_count(count)


def test_look_alikes_give_a_column_for_each_seed(page, prints):
    page.goto("/?c=prints&q=a+cat")
    page.get_by_role("button", name="Look-alikes").click()
    expect(page.locator(".column")).to_have_count(4)
    expect(page.locator(".column").first.locator(".tile")).to_have_count(17)


def test_empty_collection_says_what_to_do_and_an_upload_fills_it(page, client, name):
    client.create_collection(name)
    page.goto(f"/?c={name}")
    page.get_by_role("button", name="Add pictures").click()
    files = {f"{MARKUP}.jpg": photo("cat"), "broken.jpg": b"no picture"}
    page.locator("#uploaded").set_input_files(
        [{"name": n, "mimeType": "image/jpeg", "buffer": b} for n, b in files.items()]
    )
    expect(page.locator("#uploads")).to_contain_text(re.compile("Uploaded 1 of 2.*broken.jpg: it is not in a format"))
    assert_accessible(page)
    page.keyboard.press("Escape")
    expect(tiles(page)).to_have_attribute("title", f"{MARKUP}.jpg")
    assert client.get_collection(name).item_count == 1


def test_failures_of_a_job_are_listed_and_can_be_retried(page, ingest, name, album):
    folder, _ = album
    (folder / "late.jpg").touch()
    ingest(folder, exits=1)
    page.goto(f"/?c={name}")
    page.get_by_role("button", name="Add", exact=True).click()
    latest = page.locator("#jobs .card").first
    expect(latest).to_contain_text('picture "late.jpg" is empty')
    (folder / "late.jpg").write_bytes(photo("horse"))
    latest.get_by_role("button", name="Retry").click()
    expect(latest).to_contain_text("1 added, 10 unchanged")
    expect(page.get_by_role("status")).to_have_text("11 items")


def test_errors_are_shown_in_words(page, prints):
    page.goto("/?c=prints")
    expect(tiles(page)).to_have_count(10)
    drop(page, "notes.txt", b"no picture")
    expect(page.get_by_role("alert")).to_contain_text("is not in a format that can be read")
    expect(tiles(page)).to_have_count(0)
    take_refusals(page, 400)


def test_markup_stays_text_under_a_content_security_policy(page, collection, name):
    collection.put_many(new_item(f"{MARKUP}{n}", {"title": MARKUP, "<b id=bold>": f"{MARKUP}{n}"}) for n in range(2))
    assert "default-src 'self'" in page.goto(f"/?c={name}").headers["content-security-policy"]
    box(page).fill(MARKUP)
    box(page).press("Enter")
    for shown in (page.locator("#chips"), page.locator("#facets"), tiles(page).first):
        expect(shown).to_contain_text(MARKUP, ignore_case=True)
    tiles(page).first.click()
    expect(page.get_by_role("dialog").locator("h2")).to_have_text(MARKUP)
    expect(page.locator("#bold")).to_have_count(0)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_no_serious_axe_findings_and_no_sideways_scrolling(page, prints, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    page.goto("/?c=prints&q=print&k=-text:grass")
    expect(page.locator("#facets input").first).to_be_attached()
    assert_accessible(page)
    assert page.evaluate("() => document.documentElement.scrollWidth") <= width
    tiles(page).first.click()
    assert_accessible(page)


def test_key_is_asked_for_and_then_used_for_pictures_too(page, home, tmp_path):
    home.run("ingest", DEMO / "cat.jpg", "-c", "pets")
    secret = home.run("keys", "create", "reader").stdout.strip()
    opened = tmp_path / "opened"
    (tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > {opened}')
    os.chmod(tmp_path / "browser", 0o755)
    home.environment["BROWSER"] = str(tmp_path / "browser")
    with Server(home, "--require-keys", "--open", "pets") as keyed:
        page.goto(f"{keyed.url}/?c=pets")
        page.get_by_label("Key", exact=True).fill(secret)
        page.keyboard.press("Enter")
        expect_loaded(tiles(page).locator("img"))
        expect(page.get_by_role("button", name="Add", exact=True)).to_be_hidden()
        expect(page.get_by_role("button", name="Teach")).to_be_hidden()
        expect(page.get_by_role("button", name="Duplicates")).to_be_hidden()
        assert opened.read_text().strip() == page.url
        tiles(page).press("y")
        expect(page.get_by_role("status")).to_have_text("1 good match")
        page.goto("about:blank")
    take_refusals(page, 401)
    take_refusals(page, 403)


def test_key_that_sees_some_fields_is_offered_only_what_it_may_do(page, home):
    home.run("ingest", DEMO / "cat.jpg", DEMO / "horse.jpg", "-c", "pets")
    secret = home.run("keys", "create", "front", "--fields", "width").stdout.strip()
    with Server(home, "--require-keys") as keyed:
        page.goto(f"{keyed.url}/?c=pets&q=a+cat")
        page.get_by_label("Key", exact=True).fill(secret)
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Look-alikes").click()
        expect(page.locator(".columns h2")).to_have_text(["By looks alone"] * 2)
        page.get_by_label("Search by a colour").fill("#0000ff")
        page.get_by_role("button", name="Look-alikes").click()
        expect(page.locator("#error")).to_have_text("This collection’s colours have not been indexed.")
        page.goto("about:blank")
    for status in (400, 401, 403):
        take_refusals(page, status)


def test_range_that_is_being_typed_in_outlasts_the_facets_coming_back(page, prints):
    page.goto("/?c=prints")
    page.get_by_label("Price from").fill("20")
    page.keyboard.press("Tab")
    page.keyboard.type("4")
    expect(page.get_by_role("status")).to_have_text("8 items")
    page.keyboard.type("0\n")
    expect(tiles(page)).to_have_count(3)


def test_minus_counts_against_while_it_is_typed(page, prints):
    page.goto("/?c=prints&k=%2Btext:an+animal&q=-a+cat")
    expect(tiles(page).first).to_contain_text(prints["horse"])


def test_back_closes_a_hit_and_returns_to_the_place_in_the_grid(page, client, name):
    client.create_collection(name, signals=["words"])
    client.collection(name).put_many(new_item(n, {"title": f"Sock {n}"}) for n in range(200))
    page.goto(f"/?c={name}")
    page.locator(".end").scroll_into_view_if_needed()
    tiles(page).nth(100).click()
    page.go_back()
    expect(page.get_by_role("dialog")).to_be_hidden()
    tiles(page).nth(100).click()
    page.get_by_role("dialog").get_by_role("button", name="More like this").click()
    expect(page.locator("#chips li")).to_have_count(1)
    expect(page.locator(".divider")).to_be_in_viewport()
    page.go_back()
    expect(tiles(page).nth(100)).to_be_in_viewport()


def test_colour_is_searched_for_once_the_collection_has_indexed_its_colours(page, collection, name):
    collection.put_many(new_item(n, {"title": f"Cloth {n}"}, flat(c)) for n, c in enumerate(["red", "#24c", "tan"]))
    page.goto(f"/?c={name}")
    page.get_by_label("Search by a colour").fill("#2040d0")
    page.get_by_role("button", name="Index them").click()
    expect(tiles(page).first).to_have_attribute("title", "Cloth 1")
    expect(page.locator("#chips .swatch")).to_have_css("background-color", "rgb(32, 64, 208)")
    take_refusals(page, 400)
    assert_accessible(page)
