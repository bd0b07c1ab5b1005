"""Shopify's product export, where the rows of a product share its handle."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import ClassVar

from crosslens.fields import Value
from crosslens_intake.sources.catalogue.rows import Piece, Row
from crosslens_intake.sources.catalogue.shops.export import Export, Line

_VARIANT_FIELDS = {
    "variant_sku": "sku",
    "variant_barcode": "barcode",
    "variant_price": "price",
    "variant_compare_at_price": "compare_at_price",
    "compare-at_price": "compare_at_price",
    "variant_inventory_qty": "stock",
    "inventory_quantity": "stock",
    "variant_grams": "grams",
    "weight_value_(grams)": "grams",
}
_METAFIELD = re.compile(r"(.+?)_\((?:product|variant)\.metafields\..*")
_OPTIONS = [(f"option{number}_name", f"option{number}_value") for number in (1, 2, 3)]


class Shopify(Export):
    platform = "Shopify"
    usual_roles: ClassVar[Mapping[str, Sequence[str]]] = {
        "id": ("handle", "url_handle"),
        "title": ("title",),
        "description": ("body_(html)", "description"),
        "price": ("variant_price", "price"),
        "image": ("image_src", "product_image_url", "variant_image", "variant_image_url"),
    }
    fields: ClassVar[Mapping[str, str]] = {
        **_VARIANT_FIELDS,
        "url_handle": "handle",
        "published_on_online_store": "published",
        "google_shopping_/_google_product_category": "google_product_category",
        **{f"google_shopping_/_{name}": name for name in ("gender", "age_group", "mpn", "condition")},
    }
    plumbing = re.compile(
        r"(?:variant_)?(?:inventory_(?:tracker|policy)|fulfillment_service|requires_shipping|taxable|tax_code)"
        r"|(?:variant_)?weight_unit.*|charge_tax|continue_selling_when_out_of_stock|gift_card|cost_per_item"
        r"|google_shopping_/_(?:ad(?:word)?s|custom)_.*|included_/_.*|option\d_linked_to|unit_price_.*"
    )
    structure = re.compile(r"option\d_(?:name|value)|image_position")

    @staticmethod
    def recognises(names: Sequence[str]) -> bool:
        is_shopify = not {"option1_value", "variant_price", "image_src"}.isdisjoint(names)
        return is_shopify and ("handle" in names or "url_handle" in names)

    def _field(self, name: str) -> str:
        return match[1] if (match := _METAFIELD.fullmatch(name)) else super()._field(name)

    def _products(self, lines: list[Line]) -> Iterator[Piece]:
        groups: dict[object, list[Line]] = {}
        for line in lines:
            groups.setdefault(line.text("handle") or line.text("url_handle") or line.place, []).append(line)
        return map(self._joined, groups.values())

    def _joined(self, lines: list[Line]) -> Row:
        head = next((line for line in lines if "title" in line.cells), lines[0])
        cells: dict[str, Value] = {}
        for line in (*reversed(lines), head):
            cells |= line.cells
        product = Line(head.place, cells)
        options = {value: self._option_name(product.text(name) or value) for name, value in _OPTIONS}
        variants = [self._variant(line, options) for line in lines if _is_variant(line)]
        if variants:
            for name in list(filter(_is_of_variant, cells)):
                del cells[name]
        if "tags" in cells:
            cells["tags"] = [tag for part in product.text("tags").split(",") if (tag := part.strip())] or None
        if category := product.text("product_category"):
            cells["product_category"] = [category]
        lines = sorted(lines, key=_picture_position)
        if "image_alt_text" in cells:
            cells["image_alt_text"] = list({text: None for line in lines if (text := line.text("image_alt_text"))})
        return self._product(product, variants, lines)

    def _variant(self, line: Line, options: Mapping[str, str]) -> Line:
        cells = {name: line.cells[column] for column, name in options.items() if column in line.cells}
        own = {name: cell for name, cell in line.cells.items() if _is_of_variant(name) or name == self.roles.price}
        return Line(line.place, cells | own)


@lru_cache(maxsize=1024)
def _is_of_variant(name: str) -> bool:
    if name in _VARIANT_FIELDS or name in _VARIANT_FIELDS.values():
        return True
    is_own = name.startswith(("variant_", "price_/_", "compare_at_price_/_")) or "(variant.metafields." in name
    return is_own and not name.startswith("variant_image")


def _is_variant(line: Line) -> bool:
    return line.text("option1_value").lower() not in ("", "default title")


def _picture_position(line: Line) -> float:
    position = line.number("image_position")
    return float("inf") if position is None else position
