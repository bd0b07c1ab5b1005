import json
import re
import ssl
import threading
from dataclasses import replace
from http.client import HTTPSConnection

import grpc
import pytest
from google.protobuf import message_factory
from google.protobuf.empty_pb2 import Empty
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from crosslens.client import Client
from crosslens.errors import AlreadyExistsError, NotFoundError, PermissionDeniedError, UnauthenticatedError
from crosslens.internal.v1.keyring_pb2_grpc import KeyringServiceStub
from crosslens.settings import Settings
from crosslens.wiring.rpc.channels import connect
from crosslens.wiring.rpc.servers import new_server
from crosslens_gateway.http.routes import bindings
from tests.product import Home

SEARCH = "/v1/collections/default/search"


def call_empty(client, method):
    request = message_factory.GetMessageClass(method.input_type)()
    path = f"/{method.containing_service.full_name}/{method.name}"
    return client.channel.unary_unary(path, request_serializer=type(request).SerializeToString)(request)


def raw_channel(keyed):
    trust = grpc.ssl_channel_credentials(keyed.ca_file.read_bytes())
    return grpc.secure_channel(keyed.server.grpc.removeprefix("grpcs://"), trust)


@pytest.mark.parametrize("secret", [None, "clk_wrong"])
def test_every_method_needs_a_key_on_both_ports(keyed, secret):
    with keyed.client(secret) as stranger:
        for binding in bindings():
            response = keyed.http(binding.verb, re.sub(r"\{\w+\}", "1", binding.path), secret)
            assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")
            with pytest.raises(UnauthenticatedError):
                call_empty(stranger, binding.method)


def test_search_key_may_only_search_and_get_pictures(keyed):
    secret = keyed.key()
    assert keyed.http("POST", SEARCH, secret, json={"text": "a"}).status_code == 200
    with keyed.client(secret) as searcher:
        for binding in bindings():
            if binding.method.name not in ("Search", "Suggest", "ListRelatedTerms", "GetPicture", "GetRecording"):
                assert keyed.http(binding.verb, re.sub(r"\{\w+\}", "1", binding.path), secret).status_code == 403
                with pytest.raises(PermissionDeniedError):
                    call_empty(searcher, binding.method)


def test_readiness_health_and_docs_need_no_key(keyed):
    assert [keyed.http("GET", path).status_code for path in ("/readyz", "/docs")] == [200, 200]
    assert keyed.http("GET", "/openapi.json").json()["components"]["securitySchemes"]["key"]["scheme"] == "bearer"
    with raw_channel(keyed) as channel:
        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert health.status == health.SERVING


def test_reflection_needs_a_key(keyed):
    asking = [reflection_pb2.ServerReflectionRequest(list_services="")]
    with raw_channel(keyed) as channel:
        ask = reflection_pb2_grpc.ServerReflectionStub(channel).ServerReflectionInfo
        assert "KeyService" in str(list(ask(iter(asking), metadata=[("authorization", f"Bearer {keyed.secret}")])))
        with pytest.raises(grpc.RpcError) as caught:
            list(ask(iter(asking)))
    assert caught.value.code() == grpc.StatusCode.UNAUTHENTICATED


def test_endless_headers_are_cut_off(keyed):
    trust = ssl.create_default_context(cafile=keyed.ca_file)
    connection = HTTPSConnection(keyed.server.url.removeprefix("https://"), context=trust, timeout=30)
    connection.send(b"GET /readyz HTTP/1.1\r\nX-Long: " + b"x" * 65_536)
    assert connection.sock.recv(100).startswith(b"HTTP/1.1 400")
    connection.close()


def test_stranger_is_refused_before_the_request_is_sent(keyed):
    trust = ssl.create_default_context(cafile=keyed.ca_file)
    connection = HTTPSConnection(keyed.server.url.removeprefix("https://"), context=trust, timeout=30)
    connection.request("POST", SEARCH, headers={"Content-Length": "100000000"})
    assert connection.getresponse().status == 401
    connection.close()
    done = threading.Event()
    with raw_channel(keyed) as channel, pytest.raises(grpc.RpcError) as caught:
        channel.stream_unary("/crosslens.v1.SearchService/Search")(iter(done.wait, True), timeout=30)
    done.set()
    assert caught.value.code() == grpc.StatusCode.UNAUTHENTICATED


def test_secret_is_shown_once_and_stops_working_when_deleted(keyed, name):
    home = keyed.server.home
    secret = home.run("keys", "create", name, "-c", "default", "--rate", 100).stdout.strip()
    assert keyed.http("POST", SEARCH, secret, json={"text": "a"}).status_code == 200
    listed = home.run("keys", "list").stdout
    assert re.search(rf"{name} +search +default .* calls a minute 100", listed)
    assert not any(key.secret for key in keyed.admin.list_keys())
    assert not any(secret.encode() in path.read_bytes() for path in home.folder.glob("ledger.sqlite*"))
    with pytest.raises(AlreadyExistsError):
        keyed.admin.create_key(name)
    home.run("keys", "delete", name)
    assert keyed.http("POST", SEARCH, secret, json={"text": "a"}).status_code == 401
    with pytest.raises(NotFoundError):
        keyed.admin.delete_key(name)


def test_command_line_reaches_a_tls_server_with_a_key(keyed, home):
    remote = ("--server", keyed.server.url, "--ca-file", keyed.ca_file)
    assert "owner" in home.run("--key", keyed.secret, "keys", "list", *remote).stdout
    assert "owner" in Home(home.folder, CROSSLENS_KEY=keyed.secret).run(*remote, "keys", "list").stdout
    assert "needs an API key" in home.run("keys", "list", *remote, exits=2).stderr
    assert "is not trusted" in home.run("keys", "list", *remote[:2], exits=2).stderr


def test_any_host_name_will_do_with_a_key(keyed):
    headers = {"Host": "search.example", "Origin": "https://search.example"}
    assert keyed.http("POST", SEARCH, keyed.secret, headers, json={"text": "a"}).status_code == 200


def test_key_that_is_presented_on_plain_loopback_is_checked(server, client, http, name):
    assert http.get("/v1/collections", headers={"Authorization": "Bearer wrong"}).status_code == 401
    with Client(server.grpc, key=client.create_key(name).secret) as searcher, pytest.raises(PermissionDeniedError):
        list(searcher.list_collections())


def test_wider_listening_does_not_start_without_keys(home):
    assert "crosslens keys create" in home.run("serve", "--host", "0.0.0.0", exits=2).stderr


def test_unusable_certificate_is_named(keyed, home):
    refused = home.run("serve", "--tls-cert", keyed.ca_file, "--tls-key", keyed.ca_file, exits=2)
    assert "not a PEM certificate and its unencrypted key" in refused.stderr
    assert "both" in home.run("serve", "--tls-cert", keyed.ca_file, exits=2).stderr


def test_private_port_takes_no_api_key(keyed):
    address = json.loads((keyed.server.home.folder / "run/host.json").read_text())["address"]
    for secret in (None, keyed.secret):
        with Client(address, key=secret) as outsider, pytest.raises(UnauthenticatedError):
            list(outsider.list_keys())


def test_inner_service_answers_only_to_the_credential():
    server = new_server("inner", replace(Settings.from_environment(), credential="right"), lambda: "")
    read = {"ReadKeys": grpc.unary_unary_rpc_method_handler(lambda _request, _context: b"")}
    server.add_registered_method_handlers("crosslens.internal.v1.KeyringService", read)
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    assert not KeyringServiceStub(connect(address, "right")).ReadKeys(Empty()).keys
    for credential in (None, "wrong"):
        with pytest.raises(UnauthenticatedError):
            KeyringServiceStub(connect(address, credential)).ReadKeys(Empty())
    server.stop(None)
