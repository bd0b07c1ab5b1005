import pytest

from crosslens.errors import InvalidArgumentError
from crosslens_intake.sources.catalogue.reader import read_catalogue

CLEAN = "id,title,price,in_stock\n007,Café chair,1299.5,true\n8,Mug,5,false\n"
ITEMS = {
    "007": {"title": "Café chair", "price": 1299.5, "in_stock": True},
    "8": {"title": "Mug", "price": 5, "in_stock": False},
}
SAVED_AS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace("1299.5", "1.299,50"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,,\n  \n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "header as words": CLEAN.replace("id,title,price,in_stock", "ID , Product Name,Price (USD),In  Stock"),
    "title rows": "Spring range; final\nTitle,Spring\n\n" + CLEAN,
    "totals": CLEAN + "Total,,1304.5,\n",
    "two files joined": CLEAN + CLEAN,
    "decomposed accents": CLEAN.replace("é ", "e\u0301\xa0"),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_file_gives_the_same_items_however_it_is_saved(read, content):
    result = read(content)
    assert (result.items, result.unreadable) == (ITEMS, [])


def test_rows_above_the_header_are_reported(read):
    assert read("Spring range\n" + CLEAN).notices[1:] == [
        'shop.csv, row 1 ("Spring range"): left out, being above the header'
    ]


def test_value_that_is_a_usual_column_name_is_not_the_header(read):
    assert read("id,kind\n1,Photo\n").items == {"1": {"kind": "Photo"}}


def test_rows_are_numbered_as_in_a_spreadsheet(read):
    result = read('id,title\n1,"two\nlines"\n\n2,Mug\n')
    assert [entry.origin for entry in result.entries] == ["shop.csv, row 2", "shop.csv, row 4"]
    assert result.column("title") == ["two\nlines", "Mug"]


@pytest.mark.parametrize("last_title", ["Hat", '"Hat"'])
def test_unclosed_quote_spoils_only_its_own_row(read, last_title):
    result = read(f'id,title\n1,"Chair\n2,Mug\n3,{last_title}\n')
    assert result.items == {"2": {"title": "Mug"}, "3": {"title": "Hat"}}
    assert result.unreadable[0].startswith('shop.csv, row 2: a quote (") is not closed')


def test_rows_swallowed_between_two_stray_quotes_are_reported(read):
    assert "look like further rows" in read('id,title\n1,"Chair\n2,Mug\n3,Screen 12"\n').notices[1]


@pytest.mark.parametrize("header", ["id,title", "id,title,,"])
def test_unquoted_commas_in_a_last_title_are_rejoined(read, header):
    result = read(f"{header}\n1,Mug\n2,Hat\n3,Live, Laugh,Love\n")
    assert result.column("title") == ["Mug", "Hat", "Live, Laugh,Love"]
    assert any("row 4" in notice and 'joined to "title"' in notice for notice in result.notices)


def test_row_with_shifted_cells_is_unreadable(read):
    result = read("id,title,price\n1,Red, long dress,20\n2,Mug,5\n")
    assert result.items == {"2": {"title": "Mug", "price": 5}}
    assert 'row 2: more cells than the header has columns ("20" is left over)' in result.unreadable[0]


def test_short_row_is_read_and_reported(read):
    result = read("id,title,price\n1,Mug\n")
    assert result.items == {"1": {"title": "Mug"}}
    assert "row 2: fewer cells" in result.notices[1]


def test_empty_and_repeated_headings_keep_their_cells(read):
    assert read("id,,Tag,tag,tag_2,\n1,a,b,c,d,e\n").items == {
        "1": {"column_2": "a", "tag": "b", "tag_3": "c", "tag_2": "d", "column_6": "e"}
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "holds no items"),
        (b"id,title\n", "holds no items"),
        (b"1,Mug\n2,Hat\n", "add a header row"),
        (b"id,title\n" + b"1,Mug\n" * 5000 + b"2,Caf\xe9\n", "not UTF-8"),
        (b"id,title\n1," + b"x" * 1_000_001, "line 2 is over the limit of 1,000,000"),
        (b'id,title\n1,"' + (b"x" * 999 + b"\n") * 1001, "row 2 is over the limit of 1,000,000"),
        (None, "cannot be read"),
    ],
    ids=["empty", "only a header", "no header", "Latin-1", "huge line", "huge cell", "missing"],
)
def test_bad_file_is_refused_before_any_finding(tmp_path, content, cause):
    path = tmp_path / "shop.csv"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InvalidArgumentError, match=rf"^sources: shop\.csv: .*{cause}"):
        next(read_catalogue(path, {}))
