import grpc
import pytest
from google.rpc.error_details_pb2 import BadRequest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from grpc_status import rpc_status

from crosslens.v1.search_pb2 import SearchRequest
from crosslens.v1.search_pb2_grpc import SearchServiceStub

SEARCH, ITEMS = "/v1/collections/default/search", "/v1/collections/default/items"


@pytest.mark.parametrize(
    ("verb", "path", "body", "field"),
    [
        ("POST", SEARCH, {}, "text"),
        ("POST", SEARCH, {"text": "  "}, "text"),
        ("POST", SEARCH, {"text": 5}, "text"),
        ("POST", SEARCH, {"text": "x" * 10_001}, "text"),
        ("POST", SEARCH, {"txet": "a"}, "txet"),
        ("POST", SEARCH, [], "body"),
        ("POST", SEARCH, {"text": "a", "page_size": 1001}, "page_size"),
        ("POST", SEARCH, {"text": "a", "page_size": -1}, "page_size"),
        ("POST", SEARCH, {"text": "a", "page_size": "many"}, "page_size"),
        ("POST", SEARCH, {"text": "a", "page_token": "junk"}, "page_token"),
        ("POST", SEARCH, {"text": "a", "signals": ["smell"]}, "signals"),
        ("POST", SEARCH, {"text": "a", "signals": "words"}, "signals"),
        ("POST", SEARCH, {"image": "anVuaw=="}, "image"),
        ("POST", SEARCH, {"image": "x"}, "image"),
        ("POST", SEARCH, {"image": "anVuaw==", "signals": ["words"]}, "signals"),
        ("POST", "/v1/collections/no%20spaces/search", {"text": "a"}, "collection"),
        ("POST", "/v1/collections/default/ingest", {"sources": ["relative"]}, "sources[0]"),
        ("POST", "/v1/collections/default/ingest", {}, "sources"),
        ("POST", "/v1/collections?collection_id=..", {}, "collection_id"),
        ("PUT", f"{ITEMS}/1", {}, "item"),
        ("PUT", f"{ITEMS}/1", {"id": "2", "fields": {"a": 1}}, "item.id"),
        ("PUT", f"{ITEMS}/1", {"fields": {"ean": 12345678901234567890}}, "item.fields.ean"),
        ("PUT", f"{ITEMS}/1", {"fields": 5}, "item.fields"),
        ("PUT", f"{ITEMS}/1", {"pictures": [{}]}, "item.pictures[0]"),
        ("PUT", f"{ITEMS}/1", {"pictures": [{"path": "a.jpg"}]}, "item.pictures[0].path"),
        ("POST", f"{ITEMS}:batchPut", {"items": [{"id": "1", "fields": {"a": 1}}, {"fields": {}}]}, "items[1].id"),
        ("POST", f"{ITEMS}:batchPut", {"items": [{"id": "1"}, {"id": "1"}]}, "items[1].id"),
        ("POST", f"{ITEMS}:batchPut", {"items": [{"id": "1", "title": "a"}]}, "items[0].title"),
        ("POST", f"{ITEMS}:batchDelete", {"ids": ["1"] * 1001}, "ids"),
        ("GET", f"{ITEMS}?page_token=junk", None, "page_token"),
        ("GET", "/v1/jobs/first", None, "name"),
    ],
)
def test_bad_request_gets_400_naming_the_field(http, verb, path, body, field):
    response = http.request(verb, path, json=body)
    error = response.json()["error"]
    assert (response.status_code, error["status"]) == (400, "INVALID_ARGUMENT")
    assert error["details"][0]["field_violations"][0]["field"] == field


def test_any_grpc_client_gets_the_field_in_the_status(server):
    with grpc.insecure_channel(server.grpc) as channel, pytest.raises(grpc.RpcError) as caught:
        SearchServiceStub(channel).Search(SearchRequest(collection="collections/default", text="a", page_size=5000))
    rpc_status.from_call(caught.value).details[0].Unpack(details := BadRequest())
    assert (caught.value.code(), details.field_violations[0].field) == (grpc.StatusCode.INVALID_ARGUMENT, "page_size")


def test_grpc_has_health_checks_and_reflection(server):
    with grpc.insecure_channel(server.grpc) as channel:
        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert health.status == health.SERVING
        assert "crosslens.v1.SearchService" in ProtoReflectionDescriptorDatabase(channel).get_services()


def test_unknown_path_and_verb_get_json_errors(http):
    assert http.get("/v1/nothing").json()["error"]["code"] == 404
    assert http.get(SEARCH).json()["error"]["code"] == 405


@pytest.mark.parametrize("headers", [{"Origin": "https://other.example"}, {"Host": "rebound.example"}])
def test_another_sites_page_is_refused(http, headers):
    assert http.post(SEARCH, json={"text": "a"}, headers=headers).status_code == 403


def test_api_page_loads_only_from_the_server(http):
    page = http.get("/docs").text
    assert "//" not in page
    assert http.get("/docs/swagger-ui-bundle.js").status_code == 200
    assert "/v1/collections/{collection}/search" in http.get("/openapi.json").json()["paths"]


def test_picture_that_is_not_base64_is_named(http, name):
    error = http.put(f"/v1/collections/{name}/items/1", json={"pictures": [{"data": "!!!"}]}).json()["error"]
    assert error["message"] == "item.pictures[0].data: expected a base64 string"
