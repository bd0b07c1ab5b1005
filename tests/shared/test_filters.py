import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosslens.errors import InvalidArgumentError
from crosslens.filters import both, fields_in, parse
from crosslens.filters.parser import MAX_CHARACTERS, MAX_DEPTH, MAX_TERMS
from crosslens.filters.scanner import spell
from crosslens.filters.tree import And, Equals


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("a:x b:y or not c:z", "((a:x AND b:y) OR (NOT c:z))"),
        ("a:x && -b:y || !c:z", "a:x AND NOT b:y OR NOT c:z"),
        ("size in (S, M)", "size:S OR size:M"),
        ("size NOT IN (S,M)", "NOT size:(S OR M)"),
        ("colour:(dark red OR blue)", 'colour:"dark red" OR colour:blue'),
        ("colour IN ((dark red), 'it\\'s')", r"colour:dark\ red OR colour:it's"),
        ("price:<50", "price:[* to 50}"),
        ("price: >= -1.5", "price:[-1.5 TO *]"),
        ("price:(>1 AND <5)", "price:>1 price:<5"),
        ("date:{2019-06 TO 2019-08}", "date:[2019-07-01 TO 2019-07-31]"),
        ("date:<=2020-02", "date:<=2020-02-29T23:59:59"),
        ("sku:[* TO *]", "sku:*"),
        ("state:OR order:x notes:y android:z", 'state:"OR" "order":x "notes":y "android":z'),
        ("at:NEAR(1, -2, 1.5km)", "at:near(1,-2,1500 m)"),
    ],
)
def test_spellings_that_mean_the_same(text, same):
    assert parse(text) == parse(same)


@pytest.mark.parametrize(
    ("text", "position", "way_out"),
    [
        ("colour:dark red", 13, "quote what has spaces"),
        ("price<50", 1, "price:<50"),
        ("a:x AND", 8, "expected a condition"),
        ("OR a:x", 1, "before this operator"),
        ("a: AND b:y", 4, "expected a value"),
        ("(a:x", 1, "add a )"),
        ("a:x) OR (b:y", 4, "closes nothing"),
        ('a:"x', 3, "close it"),
        ("a:x\\", 4, "for a backslash"),
        ("a:[1 5]", 6, "[10 TO 50]"),
        ("a:[1 TO 5", 10, "expected ]"),
        ("a:[x TO 5]", 4, "a number such as"),
        ("a:<2019-02-30", 4, "a date such as"),
        ("a:[5 TO 2019-07]", 9, "make them alike"),
        ("a:re*", 3, "without wildcards"),
        ("a:near(1, 2, 3)", 15, "m, km or mi"),
        ("a:near(91, 2, 3km)", 8, "-90 to 90"),
        ("id:<5", 4, "id:42"),
    ],
)
def test_a_mistake_is_told_with_its_place_and_the_way_out(text, position, way_out):
    with pytest.raises(InvalidArgumentError) as raised:
        parse(text)
    assert str(raised.value).startswith(f"filter: at character {position} ")
    assert way_out in raised.value.reason


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda n: "a:" + "x" * (n - 2), MAX_CHARACTERS),
        (lambda n: "(" * n + "a:x" + ")" * n, MAX_DEPTH),
        (lambda n: "NOT " * n + "a:x", MAX_DEPTH),
        (lambda n: f"a IN ({','.join('x' * n)})", MAX_TERMS),
    ],
)
def test_limits(make, limit):
    assert fields_in(parse(make(limit))) == {"a"}
    with pytest.raises(InvalidArgumentError, match=f"up to {limit:,}"):
        parse(make(limit + 1))


def test_fields_in_gives_top_level_names_and_not_the_id():
    assert fields_in(parse('a.b:x OR NOT ("c.d":<5 id:7)')) == {"a", "c.d"}


@given(st.lists(st.text(), min_size=1, max_size=3).filter(lambda names: names != ["id"]))
def test_any_name_can_be_spelled(names):
    assert parse(f"{spell(tuple(names))}:x") == Equals(tuple(names), "x")


PIECES = [*"()\"'\\:,*[]<-. ", "a:x", " b:", "x", " AND", " OR", "NOT", " ", " IN ", "1 TO 2", "near("]
SOUP = st.lists(st.sampled_from(PIECES), max_size=5).map(lambda pieces: "a:x" + "".join(pieces))


@settings(max_examples=1500)
@given(SOUP)
def test_no_filter_reaches_out_of_its_brackets(text):
    try:
        alone = parse(text)
    except InvalidArgumentError:
        with pytest.raises(InvalidArgumentError):
            both("shop:ours", text)
    else:
        assert parse(both(text, text)) == And((alone, alone))
