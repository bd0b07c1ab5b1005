"""Makes the bank of texts that measures each picture's hubness, and the vectors of the taggers' subjects.

The texts are put together from model-written lists, and none is from a set that Crosslens is evaluated on.
"""

import random

import numpy as np

from crosslens.inference.models import DEFAULT_MODEL, find_model
from crosslens.inference.towers import load_text_tower
from crosslens_encoding.encoders.model.hubness import BANK
from crosslens_ranking.taggers.clusters import Clusters
from crosslens_ranking.taggers.subjects import VECTORS


def listed(text: str) -> list[str]:
    return [" ".join(entry.split()) for entry in text.split(",")]


PEOPLE = listed("""
    a man, a woman, a young boy, a little girl, an old man, an elderly woman, a teenager, a baby, a toddler, two
    men, two women, two children, a couple, a family, a group of friends, a crowd of people, three people, a person,
    a girl, a boy
""")
DOING = listed("""
    walking, running, sitting, standing, jumping, smiling, dancing, eating, reading, sleeping, swimming, cooking,
    singing, talking, posing for a photo, riding a bicycle, playing football, playing a guitar, climbing, skiing,
    fishing, working, waiting, laughing, holding a drink, carrying a bag, playing, looking at the camera, taking a
    picture, rowing a boat
""")
WHERE = listed("""
    on a beach, in a park, on a city street, in a kitchen, in the snow, in a forest, by a lake, in the mountains, at
    a party, in a restaurant, in a garden, indoors, outdoors, at night, in a field, at a market, in an office, on a
    stage, in a living room, near a building, in the water, on the grass, at a station, on a bridge
""")
ANIMALS = listed("""
    a dog, a black dog, a brown dog, a small white dog, two dogs, a puppy, a cat, a kitten, a horse, a bird, a cow,
    sheep, a duck, a squirrel, a deer
""")
ANIMALS_DOING = listed("""
    running, lying down, playing, jumping, eating, standing, sleeping, looking up, walking
""")
THINGS = listed("""
    a car, a bus, a train, a boat, a motorcycle, an aeroplane, a house, a church, a tower, a statue, a tree,
    flowers, a table and chairs, a plate of food, a cake, a sign, a tent, a fence, a fountain, a sunset, clouds,
    rocks, a road, a shop, a computer, a book, a toy, a bottle
""")
GOODS = listed("""
    shoes, sneakers, sandals, boots, dress, shirt, t-shirt, jacket, sweater, jeans, trousers, skirt, hat, scarf,
    tie, handbag, backpack, wallet, belt, watch, sunglasses, necklace, ring, earrings, perfume, cosmetics, socks,
    underwear, chair, sofa, table, lamp, rug, mug, pan, knife, headphones, phone, laptop, camera, toy, book,
    bicycle, tool, bottle, snack, candle, towel, pillow, suitcase
""")
WEARING = listed("""
    , , , in a red jacket, in a white shirt, in a blue dress, wearing a hat, in black, wearing sunglasses, in a uniform,
    in a yellow coat, with long hair
""")
KINDS = listed(", men's, women's, kids', casual, classic, cheap, leather, cotton, patterned")


def texts() -> list[str]:
    chance, made = random.Random(0), set[str]()
    patterns = {
        1200: (PEOPLE, WEARING, DOING, WHERE + [""] * 6),
        1550: (ANIMALS, ANIMALS_DOING, WHERE),
        2000: (THINGS, WHERE),
    }
    for total, pattern in patterns.items():
        while len(made) < total:
            made.add(" ".join(filter(None, map(chance.choice, pattern))))
    return [*sorted(made), *(f"{kind} {good}".strip() for good in GOODS for kind in KINDS)]


if __name__ == "__main__":
    tower, lowered = load_text_tower(find_model(DEFAULT_MODEL)), Clusters().texts()
    np.savez_compressed(VECTORS, texts=lowered, vectors=tower.embed(lowered).astype(np.float16))
    vectors = tower.embed(texts())
    mean = vectors.mean(axis=0)
    scale = np.abs(vectors - mean).max(axis=0) / 63
    np.savez_compressed(BANK, mean=mean, scale=scale, steps=np.round((vectors - mean) / scale).astype(np.int8))
