import pytest

from crosslens.errors import InvalidArgumentError
from crosslens_intake.sources.catalogue.reader import check_catalogue, read_catalogue


def test_first_notice_says_which_column_was_taken_for_what(read):
    assert read("SKU,Name,Photo,Stock\nA1,Mug,a.jpg,3\n").notices == [
        'shop.csv: id from "sku", title from "name", image from "photo"; numbers in "stock"'
    ]


def test_sku_taken_as_id_stays_a_text_field(read):
    assert read("sku,title\n123,Mug\n").items == {"123": {"sku": "123", "title": "Mug"}}


def test_overrides_win_and_the_passed_over_column_is_kept(read):
    result = read("Ref,Title,Label,A,B\n1,Dr,Mug,a,b\n", id="REF", title="label", image="A, B")
    assert result.items == {"1": {"ref": "1", "title": "Mug", "title_2": "Dr"}}
    assert [uri[-2:] for uri in result.entries[0].pictures] == ["/a", "/b"]


@pytest.mark.parametrize(
    ("columns", "cause"), [({"title": "nom"}, 'no column "nom".*"id", "title"'), ({"cost": "id"}, 'no role "cost"')]
)
def test_wrong_override_lists_the_choices(read, columns, cause):
    with pytest.raises(InvalidArgumentError, match=cause):
        read("id,title\n1,Mug\n", **columns)


def test_empty_and_repeated_ids_are_unreadable(read):
    result = read("id,title\n1,Mug\n,Hat\n1,Cap\n1,Mug\n")
    assert result.items == {"1": {"title": "Mug"}}
    empty, repeated = result.unreadable
    assert empty.startswith('shop.csv, row 3: the id in "id" is empty')
    assert repeated.startswith('shop.csv, row 4: the id "1" is already used by row 2')
    assert result.notices[1] == "shop.csv, row 5: left out, being the same as an earlier row"


def test_derived_ids_survive_reordering_and_new_prices(read):
    before = read("title,size,price\nMug,1,5\nShirt,38,20\nShirt,40,20\n")
    after = read("title,size,price\nShirt,40,25\nShirt,38,22\nMug,2,6\n")
    assert len(before.items) == 3
    assert list(before.items) == list(reversed(after.items))


def test_derived_ids_differ_between_catalogues(read):
    assert read("title\nMug\n", "a.csv").entries[0].id != read("title\nMug\n", "b.csv").entries[0].id


def entries_at(folder, content, former=None):
    folder.mkdir(exist_ok=True)
    (folder / "shop.csv").write_text(content)
    return list(read_catalogue(folder / "shop.csv", {}, former))[1:]


def test_moved_catalogue_gives_the_ids_that_its_rows_had(tmp_path):
    content = "title,size,image\nMug,S,img/a.jpg\nShirt,S,../b.jpg\nShirt,M,../b.jpg\nCap,S,/c.jpg\nCard,S,\n"
    before = entries_at(tmp_path / "old", content)
    after = entries_at(tmp_path / "new", content, tmp_path / "old/shop.csv")
    assert [entry.former_id for entry in after] == [entry.id for entry in before]
    assert len({entry.id for entry in before + after}) == 10
    assert after[0].pictures == ((tmp_path / "new/img/a.jpg").as_uri(),)


def test_own_ids_have_no_former_id(tmp_path):
    assert entries_at(tmp_path, "id,title\n1,Mug\n", tmp_path / "old.csv")[0].former_id == ""


def test_check_quotes_the_name_as_typed_and_reads_only_the_first_rows(tmp_path):
    path = tmp_path / "shop.csv"
    path.write_bytes(b"id,Long Name\n" + b"1,Mug\n" * 50_000 + b"\xff")
    check_catalogue(path, {"title": "long NAME", "image": ""})
    with pytest.raises(InvalidArgumentError, match='no column "Short Name"'):
        check_catalogue(path, {"title": "Short Name"})
    with pytest.raises(InvalidArgumentError, match='no role "cost"'):
        check_catalogue(path, {"cost": "id"})


@pytest.mark.parametrize("rows_before", [5, 10_001])
def test_check_lets_pass_a_key_that_comes_late(tmp_path, rows_before):
    path = tmp_path / "shop.jsonl"
    path.write_text('{"id": 1}\n' * rows_before + '{"id": 2, "label": "Mug"}')
    assert check_catalogue(path, {"title": "label"}) is None


def test_check_refuses_a_key_that_never_comes(tmp_path):
    (path := tmp_path / "shop.jsonl").write_text('{"id": 1}\n' * 5)
    with pytest.raises(InvalidArgumentError, match='no column "Label"'):
        check_catalogue(path, {"title": "Label"})
