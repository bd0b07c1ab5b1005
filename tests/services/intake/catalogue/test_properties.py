import csv
import io
import json
from contextlib import suppress
from datetime import date

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crosslens.errors import InvalidArgumentError
from crosslens.fields import to_struct
from crosslens_intake.sources.catalogue.values.dates import read_date
from crosslens_intake.sources.catalogue.values.numbers import read_price
from crosslens_intake.sources.catalogue.values.pictures import picture_uris

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
AWKWARD = 'a1 .,;|\t\n\r"\\/~\0é'
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.sampled_from(AWKWARD + "\ud83d")),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["src", "\ud83d"]), inner),
    max_leaves=5,
)


def assert_storable(result):
    for entry in result.entries:
        json.dumps([entry.id, entry.fields, entry.pictures], allow_nan=False, ensure_ascii=False).encode()
        to_struct(entry.fields)
    "".join(result.notices + result.unreadable).encode()


@seeded
@given(st.integers(0, 10**12), st.sampled_from([",.", ".,", " ,", "'."]), st.sampled_from(["{}", "${}", "{} EUR"]))
def test_written_price_is_read_back(cents, marks, currency):
    text = f"{cents // 100:,}.{cents % 100:02}".translate(str.maketrans(",.", marks))
    assert read_price(currency.format(text)).prefer(".") == cents / 100


@seeded
@given(
    st.dates(date(1900, 1, 1), date(2100, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%d %b %Y", "%B %d, %Y"]),
)
def test_written_date_is_read_back(day, spelling):
    assert read_date(day.strftime(spelling)).day_first == day.isoformat()


@seeded
@given(st.lists(st.text("ab ,;#%é", max_size=6).map("x{}.jpg".format), max_size=4), st.sampled_from("|;,\n"))
def test_joined_picture_names_are_split_again(tmp_path, names, separator):
    assert list(picture_uris(separator.join(names), str(tmp_path))) == [(tmp_path / name).as_uri() for name in names]


@seeded
@given(st.lists(st.text('a ,;|\t\n"é').map("x{}x".format), min_size=1, max_size=5), st.sampled_from(",;|\t"))
def test_written_table_is_read_back(read, titles, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("id", "title"), *enumerate(titles)])
    assert read(file.getvalue()).column("title") == titles


@seeded
@given(st.sampled_from(["id,title,price,image,x\n", "title;image\n", ""]), st.text(AWKWARD, max_size=80))
def test_any_text_gives_storable_entries_or_a_refusal(read, header, body):
    with suppress(InvalidArgumentError):
        assert_storable(read(header + body))


@seeded
@given(st.lists(st.dictionaries(st.sampled_from(["id", "title", "price", "image", "x", "X"]), json_values), max_size=4))
def test_any_json_gives_storable_entries_or_a_refusal(read, rows):
    with suppress(InvalidArgumentError):
        assert_storable(read("\n".join(map(json.dumps, rows)), "shop.jsonl"))
