"""The manual's examples work."""

import os
import re
import shutil

import pytest

from crosslens.client import Client
from tests.docs.manual import PAGES, Block, blocks
from tests.docs.reader import Reader, edit, furnish, strays, variables
from tests.product import ROOT, Home, Server

NEW_SIGNAL = "docs/development/adding-a-signal.md"
WITH_EXAMPLES = [page for page in PAGES if page != NEW_SIGNAL and any(block.runs for block in blocks(page))]
SOURCES = {"default": "Pictures", "shop": "shop.csv"}
FIRST_HITS = {
    "docs/guides/photos.md": "coffee.jpg",
    "docs/guides/shops.md": "Tabby",
    "docs/guides/clusters.md": "coffee.jpg",
}

pytestmark = pytest.mark.skipif(not all(map(shutil.which, ("bash", "curl"))), reason="the examples need bash and curl")


def serving(folder, *arguments, **environment):
    home = Home(folder / "home")
    home.environment = variables() | {"CROSSLENS_HOME": str(home.folder)} | environment
    return Server(home, *arguments)


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    """Not the other tests' server, since the examples choose their collections' names, and make keys."""
    with serving(tmp_path_factory.mktemp("manual"), "--root", tmp_path_factory.getbasetemp()) as server:
        yield server


@pytest.fixture
def own_client(own_server):
    with Client(own_server.grpc) as client:
        yield client
        for collection in list(client.list_collections()):
            client.delete_collection(collection.name.removeprefix("collections/"))
        for key in list(client.list_keys()):
            client.delete_key(key.name.removeprefix("keys/"))


@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_examples_run(page, own_server, own_client, tmp_path):
    furnish(tmp_path)
    if page != "README.md" and page not in FIRST_HITS:
        for name in collections_of(page):
            own_client.wait(own_client.collection(name).ingest(tmp_path / SOURCES[name]))
    reader = Reader(own_server, tmp_path)
    printed = [(block.text, reader.follow(block)) for block in blocks(page)]
    if page in FIRST_HITS:
        found = next(output for script, output in printed if "crosslens search" in script)
        assert FIRST_HITS[page] in first_hit(found), found


def collections_of(page):
    """Those that a page expects to find. Leaving out the others saves time."""
    scripts = [block.text for block in blocks(page) if block.runs]
    lines = [line for script in scripts for line in script.splitlines()]
    needed = {
        "shop": any("shop" in line for line in lines),
        "default": any("default" in line or re.match(r"crosslens (?!.* -c |keys|ingest|eval)", line) for line in lines),
    }
    return [name for name in SOURCES if needed[name]]


def first_hit(output):
    return re.search(r"^score .*\n(.*)", output, re.MULTILINE)[1]


def test_signal_that_the_manual_adds_finds_a_picture(tmp_path):
    sources = [shutil.copytree(ROOT / name, tmp_path / name) for name in ("shared", "services")]
    furnish(tmp_path)
    for block in blocks(NEW_SIGNAL):
        edit(block, tmp_path)
    with serving(tmp_path, PYTHONPATH=os.pathsep.join(map(str, sources))) as server:
        *_, found = map(Reader(server, tmp_path).follow, [block for block in blocks(NEW_SIGNAL) if block.runs])
    assert "cat.jpg" in first_hit(found), found


@pytest.mark.parametrize(
    "script", ["crosslens search cup -c absent\ncrosslens --version", "curl localhost:8470/v1/collections/absent"]
)
def test_failing_command_or_request_fails_its_example(script, own_server, tmp_path):
    with pytest.raises(AssertionError, match=r'(?s)"absent\\?"'):
        Reader(own_server, tmp_path).follow(Block("sh", script, ""))


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("sh", "crosslens ingest https://shop.example/"),
        ("sh", "crosslens jobs list && docker compose up"),
        ("sh", "KEY=$(make run)"),
        ("sh", "crosslens search cup --server=nas:8471"),
        ("sh", "crosslens serve"),
        ("python", "Client().collection()"),
    ],
)
def test_example_that_could_reach_elsewhere_is_noticed(language, text):
    assert strays(Block(language, text, ""))
