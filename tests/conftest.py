import shutil
import uuid

import httpx
import pytest
from hypothesis import settings

from crosslens.client import Client
from tests.product import DEMO, Home, Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    roots = ("--root", tmp_path_factory.getbasetemp(), "--root", DEMO.parent)
    with Server(Home(tmp_path_factory.mktemp("served") / "home"), *roots) as running:
        yield running


@pytest.fixture(scope="session")
def client(server):
    with Client(server.grpc) as connected:
        yield connected


@pytest.fixture(scope="session")
def http(server):
    with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as connected:
        yield connected


@pytest.fixture
def name():
    """The name of a collection that no other test uses."""
    return uuid.uuid4().hex[:12]


@pytest.fixture
def collection(client, name):
    return client.collection(name)


@pytest.fixture
def home(tmp_path):
    """A home that nothing is serving."""
    return Home(tmp_path / "home")


@pytest.fixture
def album(tmp_path):
    """The demo photos under names that give nothing away, and each one's path by its subject."""
    folder = tmp_path / "album"
    folder.mkdir()
    subjects = sorted(DEMO.iterdir())
    return folder, {p.stem: str(shutil.copy(p, folder / f"IMG_{n:04}.jpg")) for n, p in enumerate(subjects)}


@pytest.fixture
def ingest(server, name):
    return lambda *arguments, exits=0: server.home.json("ingest", *arguments, "-c", name, exits=exits)
