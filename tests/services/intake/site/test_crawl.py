import gzip
import itertools
import threading
import time
from email.utils import formatdate
from types import SimpleNamespace

import httpx
import pytest

from crosslens import limits
from crosslens.fetching.downloads import new_client, retry_after
from crosslens.wiring.storage.blobs import open_blobs
from crosslens_intake.sources.findings import Entry, Unreadable
from crosslens_intake.sources.site import frontier, requests
from crosslens_intake.sources.site.addresses import Site
from crosslens_intake.sources.site.crawl import Crawl
from crosslens_intake.sources.site.memory import Memory
from tests.shop import links, open_shop, product, sitemap


class StopError(Exception):
    pass


@pytest.fixture
def shop():
    with open_shop() as shop:
        yield shop


@pytest.fixture(scope="module")
def http():
    with new_client(None) as client:
        yield client


@pytest.fixture
def clock(monkeypatch):
    """Waiting takes no time."""
    clock = SimpleNamespace(now=0.0)
    clock.monotonic = lambda: time.monotonic() + clock.now
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(requests, "time", clock)
    return clock


@pytest.fixture
def crawl(shop, http, clock, tmp_path):
    def run(rate=1000, pulse=lambda: None):
        shop.log.clear()
        start = f"{shop.url}/"
        requester, memory = (
            requests.Requester(http, Site(start), rate, pulse),
            Memory(open_blobs(str(tmp_path)), "c", start),
        )
        found = list(Crawl(start, requester, memory, lambda _: False, pulse).run())
        entries = [each for each in found if isinstance(each, Entry)]
        return SimpleNamespace(
            entries=entries,
            titles=sorted(each.fields["title"] for each in entries),
            ids={each.fields["title"]: each.id for each in entries},
            failures=" ".join(each.reason for each in found if isinstance(each, Unreadable)),
        )

    return run


def test_products_are_found_by_sitemaps_and_links(shop, crawl):
    shop.pages |= {f"/{name}": product(name) for name in "abcd"} | {
        "/robots.txt": f"Sitemap: {shop.url}/index.xml",
        "/index.xml": sitemap(["/index.xml", "/more.xml.gz"], kind="sitemap"),
        "/more.xml.gz": gzip.compress(sitemap([f"{shop.url}/a"]).encode()),
        "/sitemap.xml": f"{shop.url}/b\n",
        "/": links("/list", "/dead"),
        "/list": (200, {"Content-Encoding": "gzip"}, gzip.compress(links("c").encode())),
    }
    found = crawl()
    assert (found.titles, found.failures) == (["a", "b", "c"], "")
    assert len(shop.asked) == len(set(shop.asked))


def test_sitemap_that_unpacks_past_the_limit_is_refused(shop, crawl, monkeypatch):
    monkeypatch.setattr(limits, "SITEMAP_BYTES", limits.MEGABYTE)
    shop.pages |= {"/sitemap.xml": gzip.compress(b" " * 2 * limits.MEGABYTE), "/": product("a")}
    found = crawl()
    assert (found.titles, found.failures) == (["a"], "it is larger than the limit of 1 MB")


def test_forbidden_pages_and_other_sites_are_never_asked_for(shop, crawl):
    with open_shop() as other:
        shop.pages |= {
            "/robots.txt": f"User-agent: crosslens\nDisallow: /private\nSitemap: {other.url}/s.xml",
            "/sitemap.xml": sitemap(["/private/1", other.url]),
            "/": links("/private/2", "/in", "/out", "/loop", other.url),
            "/in": (302, {"Location": "/private/3"}, ""),
            "/out": (302, {"Location": other.url}, ""),
            "/loop": (302, {"Location": "/loop"}, ""),
        }
        assert not crawl().failures
        assert (other.asked, [path for path in shop.asked if "private" in path]) == ([], [])


@pytest.mark.parametrize(("status", "titles"), [(403, ["a"]), (404, ["a"]), (501, []), (503, [])])
def test_missing_robots_file_allows_all_and_an_unreachable_one_nothing(shop, crawl, status, titles):
    shop.pages |= {"/robots.txt": (status, {}, ""), "/": product("a")}
    found = crawl()
    assert (found.titles, "robots.txt" in found.failures, "/" in shop.asked) == (titles, not titles, bool(titles))


@pytest.mark.parametrize(("rate", "rules", "gap"), [(0.2, "", 5), (1000, "User-agent: *\nCrawl-delay: 7", 7)])
def test_requests_are_spaced(shop, crawl, clock, rate, rules, gap):
    shop.pages |= {"/robots.txt": rules, "/": links("/a", "/b")}
    begun = clock.monotonic()
    crawl(rate)
    assert clock.monotonic() - begun >= gap * (len(shop.asked) - 1) == gap * 4


def test_retry_after_is_waited_for(shop, crawl, clock):
    answers = iter([(429, {"Retry-After": 50}, ""), (503, {"Retry-After": formatdate(time.time() + 100)}, "")])
    shop.pages["/"] = lambda: next(answers, product("a"))
    assert (crawl().titles, clock.now > 120) == (["a"], True)
    shop.pages["/"] = (429, {"Retry-After": 86400}, "")
    assert "left alone for 86,400 s" in crawl().failures
    assert retry_after(httpx.Headers({"Retry-After": "soon"})) == 0


def test_product_with_many_addresses_is_one_item_and_keeps_its_id(shop, crawl):
    canonical = '<link rel="canonical" href="%s">'
    shop.pages |= {
        "/": links("/sale/a", "/old", "/a?utm_source=x", "/b", "/b?from=home", "/c"),
        "/sale/a": product("a on sale") + canonical % "/a",
        "/old": (301, {"Location": "/a"}, ""),
        "/a": product("a"),
        "/b": product("b", sku="1") + canonical % "/",
        "/b?from=home": product("b", sku="1"),
        "/c": product("c", sku="1") + canonical % "/",
    }
    first = crawl()
    assert (first.titles, first.ids) == (["a", "b", "c"], {name: f"{shop.url}/{name}" for name in "abc"})
    assert sorted(crawl().entries, key=str) == sorted(first.entries, key=str)
    shop.pages |= {"/": links("/new"), "/new": shop.pages.pop("/b"), "/c": product("renamed")}
    assert crawl().ids == {"a": first.ids["a"], "b": first.ids["b"], "renamed": first.ids["c"]}


def test_crawl_of_endless_links_ends_with_every_product(shop, crawl, monkeypatch):
    monkeypatch.setattr(frontier, "_PATIENCE", {"pattern": 4, "facets": 15, "section": 30, "site": 100})
    fresh = itertools.count(1)

    def endless(path):
        traps = links(f"/calendar/{next(fresh)}", f"/list?f{next(fresh)}=1", f"/about?visit={next(fresh)}", "loop/")
        if path.startswith("/list?page="):
            n = int(path.partition("=")[2])
            return traps + links(f"/list?page={n + 1}", *[f"/p/{n}?PHPSESSID={next(fresh)}"] * (n < 20))
        return product(path) if path.startswith("/p/") else traps + links("/list?page=0")

    shop.otherwise = endless
    shop.pages["/sitemap.xml"] = sitemap(f"/p/{n}" for n in range(10))
    found = crawl()
    assert (found.titles, found.failures) == (sorted(f"/p/{n}" for n in range(20)), "")
    assert len(shop.asked) < 300


def test_session_under_an_unknown_name_hides_no_product(shop, crawl):
    def page(path):
        token = f"t={len(shop.log)}"
        if path.startswith("/p/"):
            return product(path.partition("?")[0])
        n = int(path.partition("page=")[2].partition("&")[0] or 0)
        return links(f"/?{token}", f"/?page={n + 1}&{token}", *(f"/p/{n}-{i}?{token}" for i in range(5) if n < 6))

    shop.otherwise = page
    assert len(crawl().titles) == 30


def test_second_crawl_downloads_only_what_changed(shop, crawl):
    shop.pages |= {name: product(name) for name in ("/listed", "/tagged", "/changed")} | {
        "/sitemap.xml": sitemap(["/listed"]),
        "/": links("/tagged", "/dated", "/changed"),
        "/dated": (200, {"Last-Modified": formatdate(0, usegmt=True)}, product("/dated")),
    }
    crawl()
    shop.pages["/changed"] = product("/changed", 5)
    assert sorted(each.fields["price"] for each in crawl().entries) == [5, 10, 10, 10]
    assert ([path for path, status in shop.log if status == 200], "/listed" in shop.asked) == (["/changed"], False)
    shop.pages |= {"/sitemap.xml": sitemap(["/listed"], "2021-01-01"), "/listed": product("new")}
    assert "new" in crawl().titles


def test_interrupted_crawl_resumes(shop, crawl):
    shop.pages |= {f"/{name}": product(name) for name in "abcd"} | {"/": links(*"abcd")}

    def pulse():
        if "/c" in shop.asked:
            raise StopError

    with pytest.raises(StopError):
        crawl(pulse=pulse)
    assert crawl().titles == list("abcd")
    assert not {"/", "/a", "/b"} & set(shop.asked)


def test_crawl_stops_while_the_server_is_silent(shop, crawl):
    asked, released = threading.Event(), threading.Event()
    shop.pages["/"] = lambda: (asked.set(), released.wait(), "late")[-1]

    def pulse():
        if asked.is_set():
            raise StopError

    try:
        with pytest.raises(StopError):
            crawl(pulse=pulse)
    finally:
        released.set()


def test_crawl_stops_during_a_long_wait(shop, crawl, clock):
    shop.pages["/"] = (429, {"Retry-After": 3000}, "")

    def pulse():
        if clock.now > 10:
            raise StopError

    with pytest.raises(StopError):
        crawl(pulse=pulse)
    assert clock.now < 11


def test_damaged_memory_is_fetched_again(shop, crawl, tmp_path):
    shop.pages["/"] = product("a")
    crawl()
    for path in tmp_path.glob("collections/c/crawls/*/pages/*/*"):
        path.write_bytes(path.read_bytes()[:9])
    assert (crawl().titles, ("/", 200) in shop.log) == (["a"], True)
