import os
from ipaddress import ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosslens.errors import InvalidArgumentError, PermissionDeniedError, ResourceExhaustedError
from crosslens.settings import Settings
from crosslens.v1.items_pb2 import GetRecordingRequest
from crosslens.v1.keys_pb2 import Key
from crosslens.v1.search_pb2 import Hit, Part, SearchRequest, SearchResponse
from crosslens_gateway.access import page_tokens
from crosslens_gateway.access.calls import Call
from crosslens_gateway.access.fields import trim
from crosslens_gateway.access.key_checks import checked_key
from crosslens_gateway.access.policy import RULES, SEARCH, Guarded
from crosslens_gateway.access.rates import Rates
from crosslens_gateway.access.storefront import get_recording
from crosslens_gateway.http.routes import SERVICES


def test_every_public_method_has_a_row():
    assert set(RULES) == {f"{service.name}.{method.name}" for service in SERVICES for method in service.methods}
    assert {name for name, rule in RULES.items() if rule.role == SEARCH} == {
        "SearchService.Search",
        "SearchService.Suggest",
        "SearchService.ListRelatedTerms",
        "ItemService.GetPicture",
        "ItemService.GetRecording",
    }


def test_method_without_a_row_is_refused_even_to_an_admin():
    with pytest.raises(PermissionDeniedError):
        Guarded(None, "ItemService", object()).Export(None, Key(role=Key.ROLE_ADMIN))


def test_all_that_a_search_can_carry_is_accounted_for():
    """Before adding a name here, make `named_fields` and `trim` cover it."""
    assert {
        each.__name__: set(each.DESCRIPTOR.fields_by_name) for each in (SearchRequest, SearchResponse, Hit, Part)
    } == {
        "SearchRequest": {"collection", "text", "image", "item", "signals", "page_size", "page_token", "filter"}
        | {"clauses", "weights", "base_filter", "facets", "count", "order_by", "confident_only", "group_by"}
        | {
            "collapse_copies",
            "diversity",
            "boosts",
            "pinned",
            "hidden",
            "explain",
            "reweight",
            "colour",
            "diversify_by",
            "relevant",
            "irrelevant",
            "clip",
            "box",
        },
        "SearchResponse": {
            "hits",
            "next_page_token",
            "total",
            "facets",
            "corrected_text",
            "total_is_least",
            "omissions",
        },
        "Hit": {"id", "score", "fields", "signals", "part", "confident", "explanation", "grouped"},
        "Part": {"picture", "passage", "start_seconds", "end_seconds", "boxes"},
    }


@pytest.mark.parametrize(("visible", "passage"), [(["title"], ""), (["title", "passage"], "Once")])
def test_passage_counts_as_a_field(visible, passage):
    response = SearchResponse(hits=[Hit(fields={"title": "Cup", "cost": 2}, part=Part(passage="Once"))])
    trim(response, visible)
    assert (dict(response.hits[0].fields), response.hits[0].part.passage) == ({"title": "Cup"}, passage)


@given(st.integers(1, 50), st.lists(st.floats(0, 30), max_size=100))
def test_rate_is_never_passed_and_the_wait_is_enough(rate, pauses):
    now = 0.0
    rates, key = Rates(lambda: now), Key(name="keys/a", calls_per_minute=rate)
    for calls, pause in enumerate([0] * rate + pauses, 1):
        now += pause**3 / 300
        try:
            rates.spend(key)
        except ResourceExhaustedError as error:
            assert calls > rate
            now += error.retry_seconds + 1e-6
            rates.spend(key)
        assert calls <= rate + now * rate / 60 + 1e-6


@given(st.text("ab.=é", min_size=1))
def test_page_token_holds_only_as_signed_and_under_its_key(token):
    mine, other = Key(name="keys/a"), Key(name="keys/b")
    assert page_tokens.verify(page_tokens.sign(token, mine), mine) == token
    for wrong in (token, page_tokens.sign(token, other), "x" + page_tokens.sign(token, mine)):
        with pytest.raises(InvalidArgumentError):
            page_tokens.verify(wrong, mine)


@pytest.mark.parametrize(
    ("key_id", "wanted", "field"),
    [
        ("a/b", Key(), "key_id"),
        ("a", Key(role=7), "key.role"),
        ("a", Key(collections=["shop"]), "key.collections"),
        ("a", Key(origins=["*"]), "key.origins"),
        ("a", Key(origins=["null"]), "key.origins"),
        ("a", Key(origins=["https://shop.example/cart"]), "key.origins"),
        ("a", Key(filter="a:1) OR (b:2"), "key.filter"),
        ("a", Key(role=Key.ROLE_ADMIN, fields=["title"]), "key.fields"),
        ("a", Key(calls_per_minute=-1), "key.calls_per_minute"),
        ("a", Key(fields=["x" * 20_000]), "key"),
    ],
)
def test_bad_key_is_refused_by_its_field(key_id, wanted, field):
    with pytest.raises(InvalidArgumentError) as caught:
        checked_key(key_id, wanted)
    assert caught.value.field == field


def test_origins_are_kept_as_browsers_send_them():
    key = checked_key("a", Key(origins=["HTTPS://Shop.example:443/", "http://localhost:3000"]))
    assert (key.role, list(key.origins)) == (Key.ROLE_SEARCH, ["http://localhost:3000", "https://shop.example"])


def test_roots_and_networks_come_from_the_environment(monkeypatch, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    monkeypatch.setenv("CROSSLENS_ROOTS", f"{tmp_path / 'link'}{os.pathsep}")
    monkeypatch.setenv("CROSSLENS_NETWORKS", "127.0.0.0/8, ::1")
    settings = Settings.from_environment()
    assert settings.roots == ((tmp_path / "real").resolve(),)
    assert settings.networks == (ip_network("127.0.0.0/8"), ip_network("::1/128"))
    monkeypatch.setenv("CROSSLENS_NETWORKS", "home")
    with pytest.raises(InvalidArgumentError, match="CROSSLENS_NETWORKS"):
        Settings.from_environment()


def test_key_that_may_not_see_passages_cannot_play_them():
    call = Call(None, Key(fields=["title"]), lambda request: "played")
    with pytest.raises(PermissionDeniedError, match="passage"):
        get_recording(call, request := GetRecordingRequest(parent="collections/a/items/1"))
    call.key.fields.append("passage")
    assert get_recording(call, request) == "played"
