import pytest

from crosslens.errors import InvalidArgumentError


def test_values_keep_their_json_types(read):
    line = '{"id": 7.0, "Name": 1984, "price": "$5", "size": "38", "box": {"w": [1.5, null, true]}, "gone": null}'
    result = read(line, "shop.jsonl")
    assert result.items == {"7": {"title": "1984", "price": 5, "size": "38", "box": {"w": [1.5, None, True]}}}
    assert '"size" holds numbers stored as text' in result.notices[1]


def test_values_that_cannot_be_stored_do_not_come_out(read):
    line = r'{"id": 1, "a": NaN, "b": [1e999], "c": 9007199254740993, "d": {"\ud83d": "cut \ud83d"}}'
    assert read(line, "shop.ndjson").items == {"1": {"b": [None], "c": "9007199254740993", "d": {"?": "cut ?"}}}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": 2, "title": ', "not valid JSON"),
        ("[1]", "not a JSON object"),
        ('{"id": 2, "a": 1, "a": 2}', 'the key "a" appears twice'),
        ('{"id": [2], "title": "Hat"}', "neither text nor a number"),
        ('{"id": 2, "image": 5}', "not a path or a URL"),
        ('{"id": 2, "a": ' + "[" * 25 + "]" * 25 + "}", "nested more than 20 deep"),
        ("[" * 100_000, "nested more than 20 deep"),
    ],
    ids=lambda text: text[:24],
)
def test_bad_line_is_unreadable_and_reading_goes_on(read, line, cause):
    result = read(f'{{"id": 1, "title": "Mug"}}\n{line}\n{{"id": 3, "title": "Cap"}}', "shop.jsonl")
    assert list(result.items) == ["1", "3"]
    [message] = result.unreadable
    assert message.startswith("shop.jsonl, row 2: ")
    assert cause in message


def test_json_array_is_refused_with_a_way_out(read):
    with pytest.raises(InvalidArgumentError, match="one object a line"):
        read('[{"id": 1}]', "shop.jsonl")
