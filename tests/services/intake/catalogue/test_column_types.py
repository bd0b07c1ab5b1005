import pytest


def table(name, cells):
    return f"id;{name}\n" + "".join(f"{number};{cell}\n" for number, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["12", "12.0", "-1.5", "1.2e3"], [12, 12, -1.5, 1200]),
        (["1.200", "0,5"], [1200, 0.5]),
        (["1.200", "0.5"], [1.2, 0.5]),
        (["TRUE", "no"], [True, False]),
        (["01/02/2024", "31/01/2024"], ["2024-02-01", "2024-01-31"]),
        (["01/02/2024", "1/31/24 1:05 PM"], ["2024-01-02", "2024-01-31T13:05:00"]),
        (["1.2.2024", "3 Mar 2024", "April 5th, 2024"], ["2024-02-01", "2024-03-03", "2024-04-05"]),
    ],
)
def test_column_gets_one_type(read, cells, values):
    assert repr(read(table("x", cells)).column("x")) == repr(values)


@pytest.mark.parametrize("odd", ["00123", "9007199254740993", "+4412345", "12E3", "1e+999", "XL", "2²"])
def test_one_cell_that_a_number_would_harm_keeps_the_column_text(read, odd):
    result = read(table("x", ["1", "2", odd]))
    assert result.column("x") == ["1", "2", odd]
    assert f'row 4 ("{odd}"): "x" is kept as text' in result.notices[1]


def test_codes_are_text_even_when_all_are_numbers(read):
    assert read(table("EAN", ["4006381333931"])).column("ean") == ["4006381333931"]


def test_placeholder_among_numbers_gives_no_field(read):
    result = read("id,title,stock\n1,Mug,3\n2,Hat,NaN\n3,None,#DIV/0!\n")
    assert result.column("stock") == [3, None, None]
    assert result.column("title") == ["Mug", "Hat", "None"]
    assert result.notices[1] == 'shop.csv, row 3 ("NaN") and 1 more: "stock" is taken as empty'


def test_ambiguous_dates_stay_as_written_and_are_reported(read):
    result = read(table("added", ["01/02/2024"]))
    assert result.column("added") == ["01/02/2024"]
    assert "the day or the month may come first" in result.notices[1]


def test_prices_are_read_with_any_currency(read):
    cells = ["$1,299.00", "19,99 €", "12.50 USD", "1\u202f234,5 kr", "Rs. 1,29,999", "CHF 1'200.-", "１２"]
    assert read(table("price", cells)).column("price") == [1299, 19.99, 12.5, 1234.5, 129999, 1200, 12]


def test_ambiguous_price_is_reported(read):
    result = read(table("price", ["1.299 €"]))
    assert result.column("price") == [1299]
    assert "is read as 1299" in result.notices[1]


@pytest.mark.parametrize("price", ["on request", "10-20", "2 for $5"])
def test_price_that_is_no_number_is_kept_apart(read, price):
    assert read(table("price", [price])).items == {"0": {"price_text": price}}
