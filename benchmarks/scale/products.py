"""A made-up shop. As in a real one, a few brands, colours and categories hold most of the products."""

# ruff: noqa: SIM905

import random
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, product

import numpy as np

from benchmarks.scale.clusters import vectors_in
from crosslens.client import new_item
from crosslens.v1.items_pb2 import Item

CATEGORIES = """
    dress shirt jacket trainers jeans jumper boots skirt coat handbag trousers sandals hoodie watch backpack shorts
    scarf blazer sunglasses cardigan belt necklace wallet leggings lamp rug cushion chair table mug vase blanket mirror
    curtain shelf sofa clock towel kettle pan knife bowl candle basket stool desk headphones speaker keyboard charger
    tent helmet bottle racket gloves socks pyjamas swimsuit earrings bracelet
""".split()
COLOURS = "black white blue grey red green brown beige navy pink yellow silver gold purple orange teal".split()
_MATERIALS = "cotton leather wool linen steel denim oak silk canvas suede ceramic bamboo velvet glass nylon".split()
_STYLES = """
    classic slim casual vintage modern oversized lightweight waterproof striped quilted compact rustic floral padded
    ribbed woven folding cropped premium organic recycled handmade printed sporty elegant
""".split()
_SYLLABLES = "al bor cas dun el fen gar hol is jor kel lum mar nor os pel ras sol tav ven".split()
BRANDS = [
    "".join(each).title() for each in product(_SYLLABLES, ("a", "e", "i", "o", "u"), ("x", "na", "ro", "ton", "ly"))
]


def popular(choices: Sequence[str], chance: random.Random) -> str:
    """By Zipf's law, the first being the commonest."""
    return chance.choices(choices, cum_weights=_zipf(len(choices)))[0]


@cache
def _zipf(count: int) -> list[float]:
    return list(accumulate(1 / (rank + 3) for rank in range(count)))


def a_price(chance: random.Random) -> float:
    return round(chance.lognormvariate(3.7, 0.8)) + 0.99


def a_vector(category: str, chance: random.Random) -> list[float]:
    """Each category has five clusters."""
    cluster = 5 * CATEGORIES.index(category) + chance.randrange(5)
    return list(vectors_in(np.array([cluster]), np.random.default_rng(chance.getrandbits(64)))[0].tolist())


def a_product(number: int, chance: random.Random) -> Item:
    brand, style, colour, material, category = (
        popular(each, chance) for each in (BRANDS, _STYLES, COLOURS, _MATERIALS, CATEGORIES)
    )
    title = f"{brand} {style} {colour} {material} {category} {chance.choice('ABCDEFGH')}{chance.randrange(100, 5000)}"
    fields = {"title": title, "brand": brand, "colour": colour, "category": category, "price": a_price(chance)}
    return new_item(number, fields, vectors={"own": a_vector(category, chance)})


def products(count: int) -> Iterator[Item]:
    chance = random.Random(0)
    return (a_product(number, chance) for number in range(count))


def some_words(chance: random.Random) -> str:
    """A category with up to two words before it. One query in twenty has a letter missing."""
    kinds = chance.sample([BRANDS, _STYLES, COLOURS, _MATERIALS], chance.choice([0, 1, 1, 1, 2, 2]))
    words = " ".join(popular(each, chance) for each in (*kinds, CATEGORIES)).lower()
    return words[:-2] + words[-1] if chance.random() < 0.05 else words


def a_filter(chance: random.Random) -> str:
    conditions = [
        f"colour:{popular(COLOURS, chance)}",
        f"brand IN ({popular(BRANDS, chance)}, {popular(BRANDS, chance)})",
        f"price:[{(low := 10 * chance.randrange(8))} TO {low + 10 * chance.randrange(1, 10)}]",
    ]
    return " AND ".join(chance.sample(conditions, chance.choice([1, 1, 2])))
