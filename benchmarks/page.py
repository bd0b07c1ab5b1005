"""How soon the web page shows results, and how smoothly it scrolls."""

from pathlib import Path
from statistics import median, quantiles

from tests.browser import chromium
from tests.product import Home, Server

_COPIES = 6
_SCROLLED = 5000

# From the last keystroke, through the pause that waits for another, until every picture on the screen is painted.
_FIRST_SCREEN = """async (text) => {
    const frame = () => new Promise(requestAnimationFrame);
    const old = document.querySelector(".grid"), input = document.getElementById("text"), begun = performance.now();
    input.value = text;
    input.dispatchEvent(new Event("input"));
    const onScreen = () => [...document.querySelectorAll(".row")]
        .filter((row) => row.getBoundingClientRect().top < innerHeight)
        .flatMap((row) => [...row.querySelectorAll("img")]);
    const isFull = () => document.querySelector(".end").getBoundingClientRect().top > innerHeight;
    while (old.isConnected || !isFull() || !onScreen().every((image) => image.complete)) await frame();
    await frame();
    return performance.now() - begun;
}"""
_SCROLL = """async (wanted) => {
    const gaps = [], tiles = document.getElementsByClassName("tile");
    let last = await new Promise(requestAnimationFrame);
    while (!(tiles[wanted]?.closest(".row").getBoundingClientRect().top < 0)) {
        scrollBy(0, 100);
        const now = await new Promise(requestAnimationFrame);
        gaps.push(now - last);
        last = now;
    }
    return gaps;
}"""
_QUERIES = "dog, snow, a child on a swing, surfing, red shirt, a man on a bicycle, crowd, rock climbing, horse, water"


def page(data: Path, scratch: Path) -> None:
    home = Home(scratch / "home")
    for copy in range(_COPIES):
        (folder := scratch / f"photos/{copy}").mkdir(parents=True)
        for photo in (data / "photos/images").iterdir():
            (folder / photo.name).symlink_to(photo)
    with Server(home) as server, chromium() as browser:
        home.run("ingest", scratch / "photos")
        tab = browser.new_page(viewport={"width": 1440, "height": 900})
        tab.goto(f"{server.url}/?c=default&q=sky")
        times = []
        for text in _QUERIES.split(", "):
            tab.wait_for_load_state("networkidle")
            tab.wait_for_timeout(1000)
            times.append(tab.evaluate(_FIRST_SCREEN, text))
        print(f"page, first screen painted: median {median(times):.0f} ms, slowest {max(times):.0f} ms")
        gaps = tab.evaluate(_SCROLL, _SCROLLED)
        late = sum(gap > 34 for gap in gaps) / len(gaps)
        print(
            f"page, scrolling past {_SCROLLED:,} hits at 100 pixels a frame: median frame {median(gaps):.1f} ms,",
            end=" ",
        )
        print(f"p95 {quantiles(gaps, n=20)[-1]:.1f} ms, longest {max(gaps):.0f} ms, {late:.1%} over two frames")
