"""A made-up shop with real pictures. It shows each many times, so that the model's work does not hide the rest."""

import csv
import random
from pathlib import Path

from benchmarks.scale.products import BRANDS, CATEGORIES, COLOURS, a_price, popular, some_words

PICTURES = 200
COLUMNS = ("id", "title", "brand", "colour", "category", "price", "image")


class Shop:
    def __init__(self, data: Path, scratch: Path, size: int) -> None:
        self.data, self.scratch, self.size, self.catalogue = data, scratch, size, scratch / "shop.csv"
        self.chance = random.Random(10)
        self.pictures = self.chance.sample(sorted((data / "categories/images").iterdir()), PICTURES)
        self.rows = [self.row(str(number)) for number in range(size)]
        self.fresh = iter(range(size, 10**9))
        """Ids and names that nothing has yet."""
        with self.catalogue.open("w", newline="") as file:
            csv.writer(file).writerows([COLUMNS, *self.rows])

    def row(self, id: str) -> tuple:
        """A fifth of them lack their category."""
        chance = self.chance
        brand, colour, category = (popular(each, chance) for each in (BRANDS, COLOURS, CATEGORIES[:20]))
        title = f"{brand} {colour} {some_words(chance).rpartition(' ')[0]} {category} {chance.randrange(100, 9000)}"
        picture = self.pictures[CATEGORIES.index(category) * PICTURES // 20 + chance.randrange(PICTURES // 20)]
        return id, title, brand, colour, category * (chance.random() > 0.2), a_price(chance), str(picture)

    def words(self) -> str:
        return f"{popular(COLOURS, self.chance)} {popular(CATEGORIES[:20], self.chance)}"

    def colour(self) -> str:
        return popular(COLOURS, self.chance)

    def ids(self, count: int) -> list[str]:
        return [str(number) for number in self.chance.sample(range(self.size), count)]

    def id(self) -> str:
        return self.ids(1)[0]

    def picture(self) -> Path:
        return self.chance.choice(self.pictures)

    def with_category(self, category: str, count: int) -> list[str]:
        return self.chance.sample([row[0] for row in self.rows if row[4] == category], count)
