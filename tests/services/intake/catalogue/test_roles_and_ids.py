import pytest

from crosslens.errors import InvalidArgumentError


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
