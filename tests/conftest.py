import shutil
import uuid

import httpx
import pytest
from hypothesis import settings

from crosslens.client import Client
from tests import clusters
from tests.product import DEMO, Home, Server

collect_ignore = [] if clusters.WANTED else ["cluster"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    folder, base = tmp_path_factory.mktemp("served"), tmp_path_factory.getbasetemp()
    with (
        clusters.ClusterServer(folder, base, DEMO.parent)
        if clusters.WANTED
        else Server(Home(folder / "home"), "--root", base, "--root", DEMO.parent)
    ) as running:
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


def pytest_collection_modifyitems(items):
    """On a cluster, a test that needs no server would only repeat itself."""
    if clusters.WANTED:
        items[:] = [item for item in items if "server" in item.fixturenames or item.path.parent.name == "cluster"]
