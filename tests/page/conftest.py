import pytest
from playwright.sync_api import expect

from crosslens.client import new_item
from tests.browser import CHROMIUM, chromium
from tests.product import DEMO

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("install Chromium, or set CROSSLENS_TEST_BROWSER")
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, server):
    """Fails the test for an error in the console, unless the test has taken it out of `page.errors`."""
    with browser.new_context(base_url=server.url, viewport={"width": 1280, "height": 800}) as context:
        opened = context.new_page()
        opened.errors = errors = []
        opened.on("console", lambda message: message.type == "error" and errors.append(message.text))
        opened.on("pageerror", lambda error: errors.append(str(error)))
        opened.on(
            "request",
            lambda sent: sent.url.startswith(("http://127.0.0.1:", "blob:", "data:")) or errors.append(sent.url),
        )
        yield opened
        assert errors == []


@pytest.fixture(scope="package")
def prints(client):
    """A shop of ten prints, whose titles say nothing of what they show."""
    paths = sorted(DEMO.iterdir())
    client.collection("prints").put_many(
        new_item(n, {"title": f"Print {n}", "price": 10 * n, "frame": ("oak", 'say "ash"')[n % 2]}, path)
        for n, path in enumerate(paths)
    )
    return {path.stem: f"Print {n}" for n, path in enumerate(paths)}
