"""What the page's tests look at."""

from axe_playwright_python.sync_playwright import Axe


def tiles(page):
    return page.locator(".tile .open")


def box(page):
    return page.get_by_label("Search", exact=True)


def take_refusals(page, status):
    """Chromium logs each answer that is an error."""
    page.errors[:] = [error for error in page.errors if f"status of {status}" not in error]


def assert_accessible(page):
    found = Axe().run(page).response["violations"]
    serious = [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")]
    assert not serious, serious
