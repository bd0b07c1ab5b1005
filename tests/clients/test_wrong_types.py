"""A value that breaks the OpenAPI document is refused with what the document asks for."""

import pytest


@pytest.mark.parametrize(
    ("verb", "path", "body", "message"),
    [
        ("POST", "keys?key_id=a", {"role": "admin"}, "key.role: expected one of ROLE_SEARCH, "),
        ("POST", "keys?key_id=a", {"create_time": 1}, "key.create_time: expected a time such as "),
        ("POST", "collections/a/search", {"weights": {"words": "high"}}, "weights: expected an object, each value a n"),
        ("POST", "collections/a/search", {"clauses": [{"vector": {"values": ["x"]}}]}, "each entry a number"),
        ("PUT", "collections/a/items/1", {"vectors": {"mine": [1, 2]}}, "each value an object with values"),
    ],
)
def test_refusal_says_what_was_expected(http, verb, path, body, message):
    answer = http.request(verb, f"/v1/{path}", json=body)
    assert answer.status_code == 400 and message in answer.json()["error"]["message"]
