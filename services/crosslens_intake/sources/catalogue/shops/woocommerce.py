"""WooCommerce's product export, where a variation names its parent."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from crosslens.fields import Value
from crosslens_intake.sources.catalogue.rows import Piece, Remark, Row
from crosslens_intake.sources.catalogue.shops.export import Export, Line

_ATTRIBUTE_NAME = re.compile(r"attribute_(\d+)_name")
_LIST_COMMA = re.compile(r"(?<!\\),")
_LINE_BREAK = re.compile(r"(?<!\\)\\n")
_OF_PRODUCT_ONLY = ("id", "name", "images", "is_featured?", "visibility_in_catalog")


class WooCommerce(Export):
    platform = "WooCommerce"
    usual_roles: ClassVar[Mapping[str, Sequence[str]]] = {
        "id": ("id", "sku"),
        "title": ("name",),
        "description": ("description", "short_description"),
        "price": ("regular_price",),
        "image": ("images",),
    }
    fields: ClassVar[Mapping[str, str]] = {
        "is_featured?": "featured",
        "in_stock?": "in_stock",
        "visibility_in_catalog": "visibility",
        "gtin,_upc,_ean,_or_isbn": "gtin",
    }
    plumbing = re.compile(
        r"type|tax_(?:status|class)|low_stock_amount|backorders_allowed\?|sold_individually\?|allow_customer_reviews\?"
        r"|purchase_note|shipping_class|download_.*|grouped_products|upsells|cross-sells|button_text|position"
        r"|cost_of_goods|meta:__.*"
    )
    structure = re.compile(r"parent|attribute_\d+_.*")

    @staticmethod
    def recognises(names: Sequence[str]) -> bool:
        is_woocommerce = not {"parent", "visibility_in_catalog", "attribute_1_name"}.isdisjoint(names)
        return is_woocommerce and {"type", "name", "regular_price"} <= set(names)

    def _products(self, lines: list[Line]) -> Iterator[Piece]:
        for line in lines:
            _unescape(line)
        products = [line for line in lines if not _is_variation(line)]
        parents = {key: line for line in reversed(products) for key in (f"id:{line.number('id')}", line.text("sku"))}
        variations = {line.place: list[Line]() for line in products}
        for line in lines:
            if not _is_variation(line):
                continue
            if (key := line.text("parent")) and (parent := parents.get(key) or parents.get(f"id:{key}")):
                variations[parent.place].append(line)
            else:
                yield Remark(line.place, "a variation whose parent is not in the file is an item of its own", key)
                products.append(line)
        for product in products:
            yield self._joined(product, variations.get(product.place, []))

    def _joined(self, product: Line, variations: list[Line]) -> Row:
        offered = {name: _choice(_split(text)) for name, text in self._attributes(product).items()}
        variants, varying = [], set[str]()
        for line in variations:
            attributes = self._attributes(line)
            varying.update(attributes)
            # A variation that leaves an attribute empty comes in every value that the product offers.
            options = {name: text.replace("\\,", ",") or offered.get(name) for name, text in attributes.items()}
            own = {name: cell for name, cell in line.cells.items() if name not in _OF_PRODUCT_ONLY}
            variants.append(Line(line.place, options | own))
        cells = product.cells | {name: value for name, value in offered.items() if name not in varying}
        for name in ("categories", "tags", "brands"):
            if name in cells:
                cells[name] = _split(product.text(name)) or None
        return self._product(Line(product.place, cells), variants, [product, *variations])

    def _attributes(self, line: Line) -> dict[str, str]:
        return {
            self._option_name(label): line.text(f"attribute_{match[1]}_value(s)")
            for name in line.cells
            if (match := _ATTRIBUTE_NAME.fullmatch(name)) and (label := line.text(name))
        }


def _is_variation(line: Line) -> bool:
    return "variation" in line.text("type").lower()


def _unescape(line: Line) -> None:
    """The export puts an apostrophe before what a spreadsheet would take for a formula, and spells out line breaks."""
    cells = line.cells
    for name, cell in cells.items():
        if isinstance(cell, str) and cell.startswith(("'=", "'+", "'-", "'@")):
            cells[name] = cell[1:]
    for name in cells.keys() & {"description", "short_description"}:
        cells[name] = _LINE_BREAK.sub("\n", line.text(name)).replace("\\\\n", "\\n")
    for name in cells.keys() & {"published", "is_featured?", "in_stock?"}:
        if (flag := 1 if cells[name] == "backorder" else line.number(name)) is not None:
            cells[name] = "true" if flag == 1 else "false"  # a draft is -1
    if cells.get("stock") == "parent":
        del cells["stock"]


def _split(text: str) -> list[str]:
    return [value for part in _LIST_COMMA.split(text) if (value := part.replace("\\,", ",").strip())]


def _choice(values: list[str]) -> Value:
    return values[0] if len(values) == 1 else tuple(values) or None
