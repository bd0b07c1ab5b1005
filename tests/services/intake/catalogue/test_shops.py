import csv
import io
import random

import pytest

from tests.product import DATA, needs_data

SHOPIFY = """\
Handle,Title,Body (HTML),Type,Tags,Status,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Variant SKU,\
Variant Inventory Qty,Variant Inventory Policy,Variant Price,Image Src,Image Position,Variant Image
shoe,Shoe,<p>Soft</p>,Shoes,"red, 2024",active,Size,38,Type,Wide,001,2,deny,60,a.jpg,1,
mug,Mug,,,,draft,Title,Default Title,,,003,5,deny,9.50,,,
shoe,,,,,,,,,,,,,,c.jpg,3,
shoe,,,,,,,39,,Slim,002,0,deny,55,b.jpg,2,d.jpg
"""
WOOCOMMERCE = """\
ID,Type,SKU,Name,Published,Description,Tax class,Stock,Regular price,Categories,Images,Parent,\
Attribute 1 name,Attribute 1 value(s),Attribute 2 name,Attribute 2 value(s),Attribute 3 name,Attribute 3 value(s)
2,variation,t-r,Tee - Red,1,,parent,3,20,,r.jpg,id:1,Color,Red,Size,,,
1,variable,t,Tee,'-1,Soft\\nwarm,,,,"Top > Tee, Odds\\, ends","a.jpg, b.jpg",,Color,"Red, Blue",Size,"38, 40",Cloth,Wool
3,variation,t-b,Tee - Blue,1,,parent,parent,15,,,t,Color,Blue,Size,38,,
"""


def picture_names(entry):
    return "".join(uri[-5] for uri in entry.pictures)


def test_shopify_rows_are_joined_wherever_they_stand(read):
    result = read(SHOPIFY)
    assert result.items == {
        "shoe": {
            "handle": "shoe",
            "title": "Shoe",
            "description": "Soft",
            "type": "Shoes",
            "tags": ["red", "2024"],
            "status": "active",
            "price": 55,
            "variants": [
                {"size": 38, "option_type": "Wide", "sku": "001", "stock": 2, "price": 60},
                {"size": 39, "option_type": "Slim", "sku": "002", "stock": 0, "price": 55},
            ],
        },
        "mug": {"handle": "mug", "title": "Mug", "status": "draft", "sku": "003", "stock": 5, "price": 9.5},
    }
    assert picture_names(result.entries[0]) == "abcd"
    [notice] = result.notices
    assert "a Shopify export" in notice
    assert 'price from "variant_price"' in notice
    assert notice.endswith('own settings: "variant_inventory_policy"')


@pytest.mark.parametrize("seed", range(5))
def test_order_of_rows_changes_only_the_order_of_variants(read, seed):
    header, *rows = SHOPIFY.splitlines()
    random.Random(seed).shuffle(rows)
    items = read("\n".join([header, *rows])).items
    items["shoe"]["variants"].sort(key=lambda variant: variant["sku"])
    assert items == read(SHOPIFY).items


def test_overrides_win_in_an_export(read):
    result = read(SHOPIFY, id="Variant SKU", image="Variant Image", price="Variant Inventory Qty")
    assert list(result.items) == ["001", "003"]
    assert result.column("price") == [0, 5]
    assert picture_names(result.entries[0]) == "d"


def test_shopify_with_its_newer_headings(read):
    content = "Title,URL handle,Option1 name,Option1 value,Price,Inventory quantity,Product image URL,"
    content += "Fabric (product.metafields.shopify.fabric)\nTee,tee,Size,S,5,1,a.jpg,wool\n,tee,,M,4,2,,\n"
    variants = [{"size": "S", "price": 5, "stock": 1}, {"size": "M", "price": 4, "stock": 2}]
    assert read(content).items == {
        "tee": {"handle": "tee", "title": "Tee", "fabric": "wool", "price": 4, "variants": variants}
    }


def test_woocommerce_variations_join_their_parent(read):
    result = read(WOOCOMMERCE)
    assert result.items == {
        "1": {
            "title": "Tee",
            "description": "Soft\nwarm",
            "sku": "t",
            "published": False,
            "categories": ["Top > Tee", "Odds, ends"],
            "cloth": "Wool",
            "price": 15,
            "variants": [
                {"color": "Red", "size": [38, 40], "sku": "t-r", "published": True, "stock": 3, "price": 20},
                {"color": "Blue", "size": 38, "sku": "t-b", "published": True, "price": 15},
            ],
        }
    }
    assert picture_names(result.entries[0]) == "abr"


def test_variation_without_its_parent_is_not_lost(read):
    result = read(WOOCOMMERCE.replace("id:1", "id:9"))
    assert result.items["2"]["color"] == "Red"
    assert "parent is not in the file" in result.notices[1]


@needs_data
@pytest.mark.parametrize(("name", "count"), [("shopify-apparel", 20), ("shopify-jewelery", 20), ("woocommerce", 15)])
def test_real_export_gives_the_same_from_excel(read, xlsx, name, count):
    text = (DATA / f"shop-exports/{name}.csv").read_text(encoding="utf-8-sig")
    rows = [
        [float(cell) if cell.replace(".", "", 1).isdigit() else cell for cell in row]
        for row in csv.reader(io.StringIO(text))
    ]
    from_csv, from_excel = read(text), read(xlsx(Products=rows), "shop.xlsx")
    assert (len(from_csv.entries), from_csv.unreadable) == (count, [])
    assert from_excel.items == from_csv.items
    assert all(entry.pictures for entry in from_excel.entries)


def test_export_that_was_respelled_still_joins(read):
    respelled = WOOCOMMERCE.replace("value(s)", "value（s）").replace("\n1,", "\n1.0,").replace("Red,1,", "Red,1.0,")
    assert list(read(respelled).items.values()) == list(read(WOOCOMMERCE).items.values())
