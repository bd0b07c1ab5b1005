"""Tells the product that a page is about from those that it only lists or recommends."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from crosslens_intake.sources.site.addresses import Site, absolute
from crosslens_intake.sources.site.markup.nodes import Node, nodes_in, text_of, types_of

_PRODUCTS = frozenset(
    {"Product", "ProductGroup", "ProductModel", "IndividualProduct", "SomeProducts", "Vehicle", "Car"}
)
_OTHERS = ("isRelatedTo", "isSimilarTo", "isAccessoryOrSparePartFor", "itemListElement", "hasVariant")


@dataclass(frozen=True)
class Clues:
    """What a page shows of itself. Texts are `folded`."""

    site: Site
    base: str
    addresses: Collection[str]
    headings: Sequence[str]
    title: str
    links: Collection[str]
    link_texts: Collection[str]
    """Of the links to other pages."""


def folded(text: str) -> str:
    return " ".join(text.casefold().split())


def products_in(nodes: Sequence[Node]) -> list[Node]:
    """Only a top node, or a page's main entity, can be its subject."""
    tops = [*nodes, *(main for node in nodes for main in nodes_in(node.get("mainEntity")))]
    others = [other for node in tops for name in _OTHERS for other in nodes_in(node.get(name))]
    other_ids = {text_of(each.get("@id")) for other in others for each in (other, *nodes_in(other.get("item")))} - {""}
    products = [node for node in tops if types_of(node) & _PRODUCTS and text_of(node.get("@id")) not in other_ids]
    groups = {text_of(node.get("@id")): node for node in products if "ProductGroup" in types_of(node)}
    alone = []
    for node in products:
        parent = text_of([each.get("@id") for each in nodes_in(node.get("isVariantOf"))])
        if parent and (group := groups.get(parent)) and group is not node:
            group["hasVariant"] = [*nodes_in(group.get("hasVariant")), node]
        elif _name(node):
            alone.append(node)
    return alone


def subject_of(products: Sequence[Node], clues: Clues) -> list[Node]:
    """The descriptions of the page's own product, of which there may be one in each kind of markup."""
    scores = [_score(product, clues) for product in products]
    top = max(filter(None, scores), default=None)
    best = [product for product, score in zip(products, scores, strict=True) if top and score == top]
    names = set(map(_name, best))
    if len(names) == 1:
        lesser = (each for each, score in zip(products, scores, strict=True) if score and score != top)
        return [*best, *(each for each in lesser if _name(each) in names)]
    # Some shops give each size as a product of its own, named after the page.
    heading = next(iter(clues.headings), "")
    if top and top[0] and heading and all(name.startswith(heading) for name in names):
        group = best[0] | dict.fromkeys(("sku", "size", "color", "offers"))
        return [group | {"name": text_of(best[0]["name"])[: len(heading)], "hasVariant": best}]
    return []


def stated_url(product: Node, base: str) -> str:
    urls = [product.get("url"), *(offer.get("url") for offer in nodes_in(product.get("offers")))]
    return next((absolute(text, base) for url in urls if (text := text_of(url))), "")


def _score(product: Node, clues: Clues) -> tuple[bool, bool, bool] | None:
    """None for a card, which leads to the product's page."""
    name = _name(product)
    address = clues.site.address(stated_url(product, clues.base))
    is_here = address in clues.addresses or any(address.startswith(f"{own}?variant") for own in clues.addresses)
    is_heading = name in clues.headings
    if not is_heading and not is_here and (address in clues.links or name in clues.link_texts):
        return None
    return is_here, is_heading, name in clues.title


def _name(product: Node) -> str:
    return folded(text_of(product.get("name")))
