"""The features. Each runs on what those before it have left."""

from collections.abc import Callable
from typing import Any, NamedTuple

from PIL import Image

from benchmarks.features.bare import Bare, embed_pictures, embed_texts
from benchmarks.features.shop import COLUMNS, Shop
from crosslens.client import CollectionClient, new_item
from crosslens.v1.search_pb2 import Boost


class Feature(NamedTuple):
    name: str
    bare: Callable[[], object]
    api: Callable[[CollectionClient], Any] | None
    """If it returns a job, the time runs until that is done."""
    command: Callable[[], list] | None = None
    undo: Callable[[CollectionClient], Any] | None = None
    """Makes the next run do the same work. A feature that has it is long, and runs once through each interface."""


def nothing(_collection: CollectionClient) -> None:
    """For a long feature that leaves nothing to undo."""


def searches(shop: Shop, bare: Bare) -> list[Feature]:
    def search(name: str, alone: Callable[[str], object], *flags: str, **options: Any) -> Feature:
        return Feature(
            name,
            lambda: alone(shop.words()),
            lambda c: c.search(shop.words(), **options),
            lambda: ["search", shop.words(), *flags],
        )

    def browse(name: str, alone: Callable[[], object], *flags: str, **options: Any) -> Feature:
        return Feature(name, alone, lambda c: c.search(**options), lambda: ["search", *flags])

    cheap, facets = "price:[* TO 30] AND colour:black", ["--facet", "brand", "--facet", "colour"]
    by_price = "SELECT * FROM items ORDER BY price LIMIT 20"
    return [
        search("a text", bare.search),
        search("words alone", bare.matching, "--signals", "words", signals=["words"]),
        search("a text and a filter", bare.search, "--filter", cheap, filter=cheap),
        search("a text and two facets", bare.facets, *facets, facets=["brand", "colour"]),
        search("a text, sorted", bare.search, "--sort", "price", order_by="price"),
        search("a text, grouped", bare.search, "--group-by", "brand", group_by="brand"),
        search("a text, varied", bare.search, "--diversity", "0.5", diversity=0.5),
        search("a text, boosted", bare.search, "--boost", "price", boosts=[Boost(field="price")]),
        search("1,000 hits", lambda text: bare.search(text, 1000), "--limit", "1000", limit=1000),
        browse(
            "a filter alone",
            lambda: bare.sql("SELECT * FROM items WHERE price <= 30 AND colour = 'black' LIMIT 20"),
            *["--filter", cheap],
            filter=cheap,
        ),
        browse("facets of all", bare.facets, *facets, facets=["brand", "colour"]),
        browse("all, sorted", lambda: bare.sql(by_price), "--sort", "price", order_by="price"),
        Feature(
            "a picture",
            lambda: bare.nearest(embed_pictures([Image.open(shop.picture())])[0]),
            lambda c: c.search(image=shop.picture()),
            lambda: ["search", "--image", shop.picture()],
        ),
        Feature(
            "an item",
            lambda: bare.nearest(bare.vectors[int(shop.id())]),
            lambda c: c.search(item=shop.id()),
            lambda: ["search", "--item", shop.id()],
        ),
        Feature(
            "an item, reweighted by a text",
            lambda: bare.search(shop.words()),
            lambda c: c.search(shop.words(), item=shop.id(), reweight=True),
            lambda: ["search", shop.words(), "--item", shop.id(), "--reweight"],
        ),
        Feature(
            "a text and marks",
            lambda: (bare.search(shop.words()), bare.learn(shop.ids(4))),
            lambda c: c.search(shop.words(), relevant=(ids := shop.ids(4))[:2], irrelevant=ids[2:]),
            lambda: ["search", shop.words(), *_flags(shop.ids(4), "--right", "--wrong")],
        ),
        Feature(
            "suggestions",
            lambda: bare.matching(shop.words()[:-2] + "*"),
            lambda c: c.suggest(shop.words()[:-2]),
            lambda: ["suggest", shop.words()[:-2]],
        ),
        Feature(
            "related terms",
            lambda: bare.vectors[[int(n) for (n,) in bare.matching(shop.colour(), "LIMIT 200", "id")]].mean(0),
            lambda c: c.related_terms(shop.colour()),
            lambda: ["related", shop.colour()],
        ),
        Feature(
            "an item's copies",
            lambda: bare.nearest(bare.vectors[int(shop.id())]),
            lambda c: c.duplicates.of_item(shop.id()),
            lambda: ["duplicates", "--item", shop.id()],
        ),
    ]


def items(shop: Shop, bare: Bare) -> list[Feature]:
    doomed = iter(shop.ids(100))

    def rows(count: int) -> list[tuple]:
        return [shop.row(str(next(shop.fresh))) for _ in range(count)]

    def put(collection: CollectionClient, count: int) -> None:
        new = [new_item(row[0], dict(zip(COLUMNS[1:-1], row[1:-1], strict=True)), row[-1]) for row in rows(count)]
        collection.put_many(new)

    def patch(collection: CollectionClient, count: int) -> None:
        collection.patch_many({id: {"price": next(shop.fresh)} for id in shop.ids(count)})

    return [
        Feature(
            "get an item",
            lambda: bare.read(shop.ids(1)),
            lambda c: c.get(shop.id()),
            lambda: ["items", "show", shop.id()],
        ),
        Feature("get 100", lambda: bare.read(shop.ids(100)), lambda c: c.get_many(shop.ids(100))),
        Feature("a thumbnail", lambda: shop.picture().read_bytes(), lambda c: c.picture(shop.id(), thumbnail=True)),
        Feature(
            "list all",
            lambda: bare.sql("SELECT * FROM items"),
            lambda c: list(c.items()),
            lambda: ["items", "list"],
            nothing,
        ),
        Feature("put an item", lambda: bare.put(rows(1)), lambda c: put(c, 1)),
        Feature("put 50", lambda: bare.put(rows(50)), lambda c: put(c, 50)),
        Feature("patch an item", lambda: bare.patch(shop.ids(1)), lambda c: patch(c, 1)),
        Feature("patch 200", lambda: bare.patch(shop.ids(200)), lambda c: patch(c, 200)),
        Feature(
            "delete an item",
            lambda: bare.sql("DELETE FROM items WHERE id = ?", shop.id()),
            lambda c: c.delete(next(doomed)),
            lambda: ["items", "delete", next(doomed)],
        ),
    ]


def jobs(shop: Shop, bare: Bare) -> list[Feature]:
    tags, labelled = (
        ["a horse", "a bus", "a flower", "food"],
        shop.with_category("dress", 6) + shop.with_category("shirt", 6),
    )

    def signal(name: str, alone: Callable[[], object]) -> Feature:
        return Feature(
            f"add `{name}`",
            alone,
            lambda c: c.signals.add(name),
            lambda: ["signals", "add", name],
            lambda c: c.signals.remove(name),
        )

    def label(collection: CollectionClient) -> None:
        collection.concepts.label("frock", right=labelled[:6], wrong=labelled[6:])

    return [
        Feature(
            "ingest again, unchanged",
            bare.read_catalogue,
            lambda c: c.ingest(shop.catalogue),
            lambda: ["ingest", shop.catalogue],
            nothing,
        ),
        Feature(
            "label a concept",
            lambda: bare.sql("UPDATE items SET price = price + 1 WHERE id = ?", shop.id()),
            label,
            lambda: ["concepts", "label", "frock", *_flags(labelled, "--right", "--wrong")],
        ),
        Feature(
            "its questions",
            lambda: bare.learn(labelled),
            lambda c: c.concepts.questions("frock"),
            lambda: ["concepts", "ask", "frock"],
        ),
        Feature(
            "save it",
            lambda: bare.learn(labelled),
            lambda c: c.concepts.save("frock"),
            lambda: ["concepts", "save", "frock"],
            nothing,
        ),
        Feature(
            "fill a field",
            bare.fill,
            lambda c: c.taggers.fill("category"),
            lambda: ["fill", "category"],
            lambda c: c.taggers.remove("category"),
        ),
        Feature(
            "tag by words",
            lambda: bare.vectors @ embed_texts(*tags).T,
            lambda c: c.taggers.by_words(tags),
            lambda: ["tag", *tags],
            lambda c: c.taggers.remove("tags"),
        ),
        Feature(
            "cluster",
            bare.cluster,
            lambda c: c.taggers.cluster(12),
            lambda: ["cluster", "--count", "12"],
            lambda c: c.taggers.remove("cluster"),
        ),
        Feature("list duplicates", bare.pairs, lambda c: c.duplicates.list(), lambda: ["duplicates"], nothing),
        signal("colour-histogram", bare.histograms),
        signal("topics", bare.topics),
    ]


def upkeep(shop: Shop, bare: Bare) -> list[Feature]:
    """Only the command has these."""
    backup = shop.scratch / "backup.zip"
    return [
        Feature("backup", bare.copy, None, lambda: ["backup", backup], nothing),
        Feature("check", lambda: bare.sql("PRAGMA integrity_check"), None, lambda: ["check"], nothing),
        Feature("restore", bare.ingest, None, lambda: ["restore", backup, "-c", "restored"], nothing),
    ]


def _flags(ids: list[str], first: str, second: str) -> list[str]:
    return [word for n, id in enumerate(ids) for word in (first if n < len(ids) / 2 else second, id)]
