"""Ranking quality on the judged sets, through the public API."""

import csv
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from benchmarks.catalogue_queries import brand, brand_and_type, model_numbers, sampled, title
from crosslens.client import Client, CollectionClient, new_item
from crosslens.signals.defaults import DEFAULT_SIGNALS
from crosslens.v1.search_pb2 import Hit
from crosslens_cli.evaluation.judged.folder import read_folder
from crosslens_cli.evaluation.judged.items import collection_for
from crosslens_cli.evaluation.judged.queries import Query
from crosslens_cli.evaluation.measures import MEASURES
from crosslens_cli.evaluation.measures.grades import DEPTH, grades_of
from crosslens_cli.evaluation.runs import Run, collect_runs
from crosslens_cli.evaluation.searching import for_each, search
from tests.product import Home, Server, eventually

ABSENT = Path(__file__).with_name("absent_queries.txt")
TITLES = ("poster", "calendar", "Anna", "Lisbon")
SUBJECTS = ("beach", "buses", "dinosaurs", "elephants", "flowers", "food", "horses", "mountains")


def measure(data: Path, scratch: Path) -> None:
    with Server(Home(scratch / "home"), "--root", data) as server, Client(server.grpc) as client:
        photos = ingested(client, data / "photos/items.csv")
        first_photos(photos, read_folder(data / "photos"))
        absent_things("photos", photos)
        by_example(client, data / "scenes", "map")
        by_example(client, data / "categories", "precision@20")
        titles_and_pictures(client, data / "categories")
        products = colours(client, data / "products")
        names_and_numbers(products, data / "products/catalogue.csv")
        exact_titles(products, data / "products/catalogue.csv")
        absent_things("products", products)


def first_photos(photos: CollectionClient, queries: Sequence[Query]) -> None:
    found = hits(photos, queries, 1)
    print(f"photos recall@1: {score('recall@1', queries, ids(found)):.4f}")
    right = [hit for query, first in zip(queries, found, strict=True) for hit in first if hit.id in query.relevant]
    print(f"photos, right first hits that are confident: {mean(hit.confident for hit in right):.3f}")


def by_example(client: Client, folder: Path, name: str) -> None:
    queries = read_folder(folder)
    found = hits(ingested(client, folder / "items.csv"), queries, DEPTH)
    print(f"{folder.name} {name}: {score(name, queries, ids(found)):.4f}")


def titles_and_pictures(client: Client, folder: Path) -> None:
    """Queries such as "horses poster", of which the picture shows one word and the title has the other."""
    with (folder / "labels.csv").open() as file:
        facts = {row["id"]: (row["label"], TITLES[n % len(TITLES)]) for n, row in enumerate(csv.DictReader(file))}
    collection = client.collection("titled")
    collection.put_many(new_item(n, {"title": f"{facts[n][1]} {n}"}, folder / f"images/{n}.jpg") for n in facts)
    eventually(lambda: not client.get_collection("titled").pending_count, seconds=3600)  # A put waits a minute at most.
    wanted = [(subject, title) for subject in SUBJECTS for title in TITLES]
    found = ids(hits(collection, [Query("", " ".join(each)) for each in wanted], 100, confident_only=True))
    right = sum(facts[item] == each for each, items in zip(wanted, found, strict=True) for item in items)
    recall, precision = right / sum(each in wanted for each in facts.values()), right / sum(map(len, found))
    print(f"categories, confident hits for a subject and a title: recall {recall:.3f}, precision {precision:.3f}")


def colours(client: Client, folder: Path) -> CollectionClient:
    """Returns the collection with whole titles."""
    collections = {}
    for titles in ("items.csv", "items-half-colour.csv", "items-no-colour.csv"):
        collections[titles] = ingested(client, folder / titles)
        print(f"products ndcg@10, {titles}: {by_signal(collections[titles], read_folder(folder))}")
    return collections["items.csv"]


def names_and_numbers(products: CollectionClient, catalogue: Path) -> None:
    for kind, rule in {"brand": brand, "brand + type": brand_and_type, "model number": model_numbers}.items():
        queries = sampled(catalogue, rule, 50)
        print(f"products ndcg@10, {len(queries)} {kind} queries: {by_signal(products, queries)}")


def exact_titles(products: CollectionClient, catalogue: Path) -> None:
    queries = sampled(catalogue, title, 200)
    share = score("precision@1", queries, ids(hits(products, queries, 1)))
    print(f"products, {len(queries)} titles that find an item with that title first: {share:.3f}")


def absent_things(name: str, collection: CollectionClient) -> None:
    queries = [Query(line, line) for line in ABSENT.read_text().splitlines() if not line.startswith("#")]
    share = mean(not found for found in hits(collection, queries, 1, confident_only=True))
    print(f"{name}, {len(queries)} model-labelled queries for absent things with no confident hit: {share:.3f}")


def ingested(client: Client, catalogue: Path) -> CollectionClient:
    collection = client.collection(collection_for(catalogue.parent, catalogue))
    assert not client.wait(collection.ingest(catalogue)).counts.failed
    return collection


def by_signal(collection: CollectionClient, queries: Sequence[Query]) -> str:
    runs = collect_runs(collection, queries, list(DEFAULT_SIGNALS), depth=10)
    return ", ".join(f"{name} {score('ndcg@10', queries, run):.3f}" for name, run in runs.items())


def hits(collection: CollectionClient, queries: Sequence[Query], limit: int, **options: bool) -> list[Sequence[Hit]]:
    return for_each(queries, lambda query: search(collection, query, limit=limit, **options))


def ids(found: Sequence[Sequence[Hit]]) -> Run:
    return [[hit.id for hit in each] for each in found]


def score(name: str, queries: Sequence[Query], run: Run) -> float:
    return float(MEASURES[name](grades_of(run, [query.relevant for query in queries])).mean())
