"""grpcurl has none of our protos or stubs: it learns the API from the server's reflection."""

import base64
import json
import shutil
import subprocess

import pytest

from crosslens_gateway.http.routes import SERVICES
from tests.product import photo

pytestmark = pytest.mark.skipif(not shutil.which("grpcurl"), reason="needs grpcurl")


@pytest.fixture
def grpcurl(server):
    def run(*arguments, options=(), sent="", exits=0):
        command = ["grpcurl", "-plaintext", *options, server.grpc, *arguments]
        done = subprocess.run(command, input=sent, capture_output=True, text=True)
        assert done.returncode == exits, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def call(grpcurl):
    def run(method, request, exits=0):
        return json.loads(grpcurl(method, options=["-format-error", "-d", "@"], sent=json.dumps(request), exits=exits))

    return run


def test_lists_the_public_services_and_no_others(grpcurl):
    standard = {"grpc.health.v1.Health", "grpc.reflection.v1alpha.ServerReflection"}
    assert set(grpcurl("list").split()) == {service.full_name for service in SERVICES} | standard


def test_describes_every_method_and_a_message(grpcurl):
    described = grpcurl("describe")
    assert all(f"rpc {method.name} (" in described for service in SERVICES for method in service.methods)
    assert "int32 page_size" in grpcurl("describe", "crosslens.v1.SearchRequest")


def test_reports_its_health(call):
    assert call("grpc.health.v1.Health/Check", {}) == {"status": "SERVING"}


def test_finds_what_was_put(call, name):
    for number, subject in enumerate(["cat", "coffee"]):
        pictures = [{"data": base64.b64encode(photo(subject)).decode()}]
        item = {"fields": {"price": number + 0.5}, "pictures": pictures}
        call("crosslens.v1.ItemService/PutItem", {"name": f"collections/{name}/items/{number}", "item": item})
    found = call("crosslens.v1.SearchService/Search", {"collection": f"collections/{name}", "text": "an espresso"})
    assert (found["hits"][0]["id"], found["hits"][0]["fields"]) == ("1", {"price": 1.5})


def test_an_error_has_its_status_and_names_the_field(call, name):
    """grpcurl exits with 64 plus the status's number."""
    missing = call("crosslens.v1.CollectionService/GetCollection", {"name": f"collections/{name}"}, exits=64 + 5)
    assert name in missing["message"]
    wrong = call("crosslens.v1.CollectionService/ListCollections", {"page_size": -1}, exits=64 + 3)
    assert wrong["details"][0]["field_violations"][0]["field"] == "page_size"
