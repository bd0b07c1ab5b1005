"""Installs Crosslens as a user does, with no extras and no lock file, and uses it away from the checkout."""

import json
import os
import shutil
import subprocess

import pytest

from tests.product import DEMO, ROOT

UV = os.environ.get("UV", "uv")
CATALOGUE = """id,title,price,image
a1,Model 100,9.5,coffee.jpg
a2,Model 200,120,rocket.jpg
a3,Walnut sideboard,300,
"""


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([UV, "build", "--quiet", "--out-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture
def git():
    """The last commit, without any changes since. uv cannot fetch a branch from a shallow clone."""
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    return f"git+{ROOT.as_uri()}@{commit}"


@pytest.fixture
def folder():
    return ROOT


@pytest.fixture
def run(tmp_path):
    """Runs a program in a folder of its own, where nothing leads to the checkout's code."""
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
    for name, folder in {"UV_TOOL_DIR": "tools", "UV_TOOL_BIN_DIR": "bin", "CROSSLENS_HOME": "home"}.items():
        environment[name] = str(tmp_path / folder)

    def run(*command, exits=0, **more):
        done = subprocess.run(command, cwd=tmp_path, env=environment | more, capture_output=True, text=True)
        assert done.returncode == exits and "Traceback" not in done.stderr, done.stdout + done.stderr
        return done

    yield run
    shutil.rmtree(tmp_path / "tools", ignore_errors=True)  # A gigabyte, which pytest would keep.


@pytest.mark.timeout(900)  # The first may download the packages and the model.
@pytest.mark.parametrize("source", ["wheel", "git", "folder"])
def test_install_ingests_and_searches(source, run, tmp_path, request):
    # uv finds the right Python by itself only for a source tree.
    python = ["--python", (ROOT / ".python-version").read_text().strip()] if source == "wheel" else []
    run(UV, "tool", "install", *python, request.getfixturevalue(source))
    crosslens = tmp_path / "bin/crosslens"
    for folder, names in {"photos": ["cat", "coins", "horse"], "shop": ["coffee", "rocket"]}.items():
        (tmp_path / folder).mkdir()
        for name in names:
            shutil.copy(DEMO / f"{name}.jpg", tmp_path / folder)
    (tmp_path / "photos/cat.jpg").rename(tmp_path / "photos/IMG_1.jpg")
    (tmp_path / "shop/shop.csv").write_text(CATALOGUE)

    def best(text):
        return json.loads(run(crosslens, "search", text, "--json").stdout)["hits"][0]

    assert json.loads(run(crosslens, "ingest", "photos", "shop/shop.csv", "--json").stdout)["added"] == 6
    assert best("a kitten")["fields"]["path"].endswith("IMG_1.jpg")
    assert best("a cup of espresso")["id"] == "a1"
    assert best("walnut sideboards")["id"] == "a3"

    refusal = run(crosslens, "search", "a kitten", exits=2, CROSSLENS_QDRANT_URL="http://127.0.0.1:1").stderr
    assert 'CROSSLENS_QDRANT_URL needs the extra "cluster"' in refusal
