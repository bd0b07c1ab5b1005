"""The core of each feature's work, by one library with nothing around it. The model is Crosslens's, in int8."""

import csv
import io
import sqlite3
import tempfile
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import qdrant_edge as edge
from PIL import Image
from sklearn.cluster import KMeans
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import LinearSVC

from benchmarks.features.shop import Shop
from crosslens.inference.models import DEFAULT_MODEL, find_model
from crosslens.inference.towers import load_image_tower, load_text_tower
from crosslens.tensors import Dense

_TABLES = """
    PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;
    CREATE TABLE items (id TEXT PRIMARY KEY, title, brand, colour, category, price REAL, image);
    CREATE VIRTUAL TABLE words USING fts5 (title, tokenize = porter);
"""


@cache
def _towers() -> tuple:
    return load_image_tower(find_model(DEFAULT_MODEL)), load_text_tower(find_model(DEFAULT_MODEL))


def embed_texts(*texts: str) -> Dense:
    return _towers()[1].embed(texts)


def embed_pictures(pictures: Iterable[Image.Image]) -> Dense:
    squares = [np.asarray(each.convert("RGB").resize((224, 224), Image.Resampling.BILINEAR)) for each in pictures]
    return _towers()[0].embed(squares)


@cache
def _known_vector(path: str) -> Dense:
    return embed_pictures([Image.open(path)])[0]


class Bare:
    def __init__(self, shop: Shop) -> None:
        self._shop = shop
        known = {str(path): _known_vector(str(path)) for path in shop.pictures}
        self.vectors = np.array([known[row[-1]] for row in shop.rows])
        self.ingest()

    def ingest(self) -> None:
        """csv, SQLite with its full-text index, and Qdrant Edge. Each row's picture is read, and its vector known."""
        folder = Path(tempfile.mkdtemp(dir=self._shop.scratch))
        self.db = sqlite3.connect(folder / "ledger")
        self.db.executescript(_TABLES)
        (folder / "shard").mkdir()
        config = edge.EdgeConfig(edge.EdgeVectorParams(768, edge.Distance.Dot))
        self._shard = edge.EdgeShard.create(str(folder / "shard"), config)
        self.put([row for row in self.read_catalogue() if Path(row[-1]).read_bytes()])

    def read_catalogue(self) -> list[list[str]]:
        with self._shop.catalogue.open(newline="") as file:
            return [row for row in list(csv.reader(file))[1:] if Path(row[-1]).stat()]

    def put(self, rows: Sequence[Sequence]) -> None:
        with self.db:
            self.db.executemany("REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            self.db.executemany("REPLACE INTO words (rowid, title) VALUES (?, ?)", [row[:2] for row in rows])
        points = [edge.Point(int(row[0]), _known_vector(row[-1]).data, {"price": row[5]}) for row in rows]
        self._shard.update(edge.UpdateOperation.upsert_points(points))
        self._shard.flush()

    def patch(self, ids: Sequence[str]) -> None:
        with self.db:
            self.db.executemany("UPDATE items SET price = price + 1 WHERE id = ?", [(id,) for id in ids])
        self._shard.update(edge.UpdateOperation.set_payload(list(map(int, ids)), {"price": 1}))
        self._shard.flush()

    def sql(self, query: str, *values: object) -> list:
        with self.db:
            return self.db.execute(query, values).fetchall()

    def read(self, ids: Sequence[object]) -> list:
        return self.sql(f"SELECT * FROM items WHERE id IN ({','.join('?' * len(ids))})", *map(str, ids))

    def nearest(self, query: Dense, count: int = 20) -> list:
        return self.read(np.argsort(-(self.vectors @ query))[:count].tolist())

    def matching(self, text: str, rest: str = "ORDER BY rank LIMIT 20", columns: str = "*") -> list:
        joined = "words JOIN items ON items.id = CAST(words.rowid AS TEXT)"
        return self.sql(f"SELECT {columns} FROM {joined} WHERE words MATCH ? {rest}", text)

    def search(self, text: str, count: int = 20) -> list:
        return self.nearest(embed_texts(text)[0], count) + self.matching(text)

    def facets(self, text: str = "") -> list:
        if not text:
            return [self.sql(f"SELECT {name}, count(*) FROM items GROUP BY 1") for name in ("brand", "colour")]
        return [self.search(text), *(self.matching(text, "GROUP BY 1", f"{n}, count(*)") for n in ("brand", "colour"))]

    def learn(self, ids: Sequence[str]) -> Dense:
        """Every item's score, by an SVM for which the first half of the ids are right."""
        right = np.arange(len(ids)) < len(ids) / 2
        return LinearSVC().fit(self.vectors[list(map(int, ids))], right).decision_function(self.vectors)

    def fill(self) -> None:
        known = np.flatnonzero([row[4] for row in self._shop.rows])[:2000]
        LinearSVC().fit(self.vectors[known], [self._shop.rows[n][4] for n in known]).predict(self.vectors)

    def cluster(self) -> None:
        KMeans(12, random_state=0).fit(self.vectors)

    def topics(self) -> None:
        counts = CountVectorizer().fit_transform(row[1] for row in self._shop.rows)
        LatentDirichletAllocation(32, random_state=0).fit(counts[:2000]).transform(counts)

    def histograms(self) -> list:
        return [Image.open(io.BytesIO(path.read_bytes())).histogram() for path in self._shop.pictures]

    def pairs(self) -> int:
        blocks = np.array_split(self.vectors, len(self.vectors) // 1000 + 1)
        return sum(np.count_nonzero(block @ self.vectors.T > 0.9) for block in blocks)

    def copy(self) -> None:
        with tempfile.TemporaryDirectory(dir=self._shop.scratch) as folder:
            self.db.backup(sqlite3.connect(f"{folder}/ledger"))
            np.save(f"{folder}/vectors", self.vectors)
