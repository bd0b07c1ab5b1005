"""Schemathesis makes up requests from the OpenAPI document, and holds the answers to it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from crosslens.client import Client, new_item
from tests.product import Home, Server, photo

HERE = Path(__file__).parent


@pytest.fixture
def confined_server(server, tmp_path):
    """It has no roots and cannot reach the hub. The session's server has seen to it that the model is in the cache."""
    with Server(Home(tmp_path / "home", HF_HUB_OFFLINE="1", CROSSLENS_ROOTS="", CROSSLENS_NETWORKS="")) as running:
        with Client(running.grpc) as client:
            client.collection("shop").put_many(
                new_item(subject, {"title": f"A {subject}", "price": 9.5}, pictures=[photo(subject)])
                for subject in ("cat", "coffee", "horse")
            )
        yield running


def closed(schema):
    """The document leaves room for fields to come. Today's answers must have none that it does not name."""
    return schema | {"additionalProperties": False} if "properties" in schema and "type" in schema else schema


def test_generated_requests_get_the_documented_answers(confined_server, tmp_path):
    document = httpx.get(f"{confined_server.url}/openapi.json", trust_env=False).json(object_hook=closed)
    (tmp_path / "openapi.json").write_text(json.dumps(document))
    command = [Path(sys.executable).with_name("schemathesis"), "--config-file", HERE / "schemathesis.toml", "run"]
    command += ["openapi.json", "--url", confined_server.url, "--report-har-path", "calls.har"]
    command += os.environ.get("CROSSLENS_TEST_SCHEMATHESIS", "--phases examples,fuzzing").split()
    environment = os.environ | {"SCHEMATHESIS_HOOKS": str(HERE / "confinement.py"), "NO_PROXY": "*"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr

    calls = json.loads((tmp_path / "calls.har").read_text())["log"]["entries"]
    assert any('"hits": [{' in call["response"]["content"].get("text", "") for call in calls)
    sent = "".join(call["request"].get("postData", {}).get("text", "") for call in calls)
    assert '"pictures":' in sent and not any(f'"{name}":' in sent for name in ("url", "path", "sources", "model"))
