"""Turns JSON-LD, microdata and Open Graph into one shape: schema.org's, as JSON-LD writes it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from extruct import JsonLdExtractor, MicrodataExtractor
from lxml.html import HtmlElement

from crosslens_intake.sources.catalogue.values.markup import plain_text
from crosslens_intake.sources.catalogue.values.text import tidy

type Node = dict[str, Any]

_WRAPPING = re.compile(r"(?://|/\*)?\s?(?:<!\[CDATA\[|\]\]>)\s?(?:\*/)?|\A\s*<!--|-->\s*\Z|;\s*\Z")
_VOCABULARY = re.compile(r"^(?:https?://(?:www\.)?schema\.org/|schema:)")


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def nodes_in(value: Any) -> list[Node]:
    return [each for each in listed(value) if isinstance(each, dict)]


def text_of(value: Any) -> str:
    """The first text in a property. A thing, such as a brand, goes by its name."""
    for each in listed(value):
        plain = each.get("@value", each.get("name")) if isinstance(each, dict) else each
        if type(plain) in (str, int, float) and (text := plain_text(tidy(str(plain)))):
            return text
    return ""


def term(text: str) -> str:
    return _VOCABULARY.sub("", text)


def types_of(node: Node) -> set[str]:
    return {term(each) for each in listed(node.get("@type")) if isinstance(each, str)}


def json_ld(document: HtmlElement) -> tuple[list[Node], bool]:
    """The top nodes, and whether a script that speaks of a product is broken beyond repair."""
    nodes, broken = [], False
    for script in document.xpath('//script[contains(translate(@type, "LDJSON", "ldjson"), "ld+json")]'):
        try:
            script.set("type", "application/ld+json")
            script.text = _WRAPPING.sub("", script.text or "")
            for node in nodes_in(JsonLdExtractor().extract_items(script)):
                nodes += [node, *nodes_in(node.get("@graph"))]
        except ValueError, IndexError, RecursionError:
            broken = broken or '"Product' in script.text
    _resolve_references(nodes)
    return nodes, broken


def _resolve_references(nodes: list[Node]) -> None:
    """A bare `@id` gets the properties of the node that it names. That may make cycles."""
    everything = list(_descendants(nodes))
    named = {node["@id"]: node for node in sorted(everything, key=len) if isinstance(node.get("@id"), str)}
    for node in everything:
        if isinstance(node.get("@id"), str) and node.keys() <= {"@id", "@type"}:
            node.update(named[node["@id"]])


def _descendants(nodes: list[Node]) -> Iterator[Node]:
    waiting = list(nodes)
    while waiting:
        yield (node := waiting.pop())
        waiting += [child for name, value in node.items() if name != "@graph" for child in nodes_in(value)]


def microdata(document: HtmlElement, base: str) -> list[Node]:
    for link in document.xpath('//a[@itemprop="name" or @itemprop="brand"]'):
        link.tag = "span"  # The standard would take its address, where shops mean its text.
    try:
        return nodes_in(_from_microdata(MicrodataExtractor().extract_items(document, base)))
    except ValueError, RecursionError:  # A link that is no URL, or items that refer to each other.
        return []


def _from_microdata(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_from_microdata, value))
    if not isinstance(value, dict):
        return value
    properties = {name: _from_microdata(each) for name, each in value.get("properties", {}).items()}
    return {"@type": value.get("type"), "@id": value.get("id"), **properties} if properties else value.get("value")


def open_graph(document: HtmlElement) -> Node:
    """Its `@type` is `Product` only if the page says that it is one."""
    tags = defaultdict[str, list[str]](list)
    for meta in document.xpath("//meta[@content]"):
        tags[re.sub(r"^(?:og|product):", "", meta.get("property", ""))].append(meta.get("content"))
    offer = {
        "price": tags["sale_price:amount"] or tags["price:amount"],
        "priceCurrency": tags["price:currency"],
        "availability": tags["availability"],
        "itemCondition": tags["condition"],
    }
    return {
        "@type": "Product" if text_of(tags["type"]).lower() in ("product", "product.item", "og:product") else None,
        "name": tags["title"],
        "image": tags["image"] or tags["image:secure_url"] or tags["image:url"],
        "sku": tags["retailer_item_id"],
        "offers": offer,
        **{name: tags[name] for name in ("description", "url", "brand", "category", "color", "gtin")},
    }
