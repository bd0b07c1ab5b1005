from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from crosslens import names, paging
from crosslens.errors import InvalidArgumentError

IDS = st.text(min_size=1, max_size=50).filter(lambda text: "\0" not in text)


@given(IDS, st.integers(0, 255))
def test_any_id_comes_back_from_its_resource_name(item_id, number):
    name = names.picture_name("collections/shop", item_id, number)
    assert names.parse_picture(name, "name") == ("collections/shop", item_id, number)


@given(st.one_of(IDS, st.integers(0, 2**62)))
def test_position_comes_back_from_its_token(position):
    assert paging.from_token(paging.to_token(position), type(position)()) == position


@given(st.text())
def test_any_token_gives_a_position_or_a_refusal(token):
    with suppress(InvalidArgumentError):
        assert paging.from_token(token, 0) >= 0
