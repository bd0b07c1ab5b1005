"""Queries that shoppers type, judged by rule from the attributes in `products/catalogue.csv`."""

import csv
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from crosslens_cli.evaluation.judged.queries import Query

Row = Mapping[str, str]
Rule = Callable[[Row], Iterable[str]]
"""The queries to which an item is relevant."""


def brand(row: Row) -> list[str]:
    return row["title"].lower().split()[:1]


def brand_and_type(row: Row) -> list[str]:
    return [f"{name} {row['type'].lower()}" for name in brand(row)]


def model_numbers(row: Row) -> list[str]:
    words = row["title"].lower().split()
    return [word for word in words if len(word) >= 5 and re.search("[a-z]", word) and re.search("[0-9]", word)]


def title(row: Row) -> list[str]:
    return [row["title"]]


def sampled(catalogue: Path, rule: Rule, size: int) -> list[Query]:
    relevant: dict[str, dict[str, int]] = defaultdict(dict)
    with catalogue.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            for text in rule(row):
                relevant[text][row["id"]] = 1
    texts = random.Random(0).sample(sorted(relevant), min(size, len(relevant)))
    return [Query(text, text, relevant=relevant[text]) for text in texts]
