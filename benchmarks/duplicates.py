"""Finds edited copies that were planted among real pictures, and times the search in a large collection."""

import os
import time
from collections import Counter
from itertools import combinations, cycle
from pathlib import Path
from random import Random
from zipfile import ZipFile

import numpy as np

from crosslens.client import Client
from crosslens.internal.v1.duplicates_pb2 import Comparisons
from crosslens.internal.v1.maintenance_pb2 import BackupPage
from crosslens.tensors import pack, values_of
from crosslens.wiring.storage.feature_cache import digest_of
from tests.edits import EDITS, edited, name_of
from tests.product import Home, Server

ITEMS = 100_000

_SETS, _COPIES_OF_EACH = ("photos", "scenes", "products"), 100
_VECTOR = "semantic.picture@1"
_SEED = 4
"""The verdicts' limits were tuned on seeds 0 to 3."""
_ONE_PICTURE = {"13247.jpg": "13246.jpg"}
"""Model-labelled: products whose picture is an edited copy of another's."""


def plant(data: Path, folder: Path, seed: int) -> dict[Path, Path]:
    """The original of each copy."""
    folder.mkdir(exist_ok=True)
    random, originals = Random(seed), {}
    for name in _SETS:
        chosen = random.sample(sorted((data / name / "images").iterdir()), _COPIES_OF_EACH)
        for original, edits in zip(chosen, cycle(EDITS)):
            copy = folder / f"{name_of(edits)} {name} {original.name}"
            copy.write_bytes(edited(original, edits, random))
            originals[copy] = original
    return originals


def duplicates(data: Path, scratch: Path) -> None:
    originals, home = plant(data, scratch / "copies", _SEED), Home(scratch / "home")
    home.run("ingest", scratch / "copies", *(data / name / "images" for name in _SETS), "--signals", "semantic")
    groups = home.json("duplicates", "--kind", "edited")["groups"]
    paths = ([Path(item["fields"]["path"]) for item in group["items"]] for group in groups)
    pairs = {frozenset(pair) for group in paths for pair in combinations(group, 2)}
    found = pairs & set(map(frozenset, originals.items()))
    sources = {path: originals.get(path, path).name for pair in pairs for path in pair}
    wrong = [pair for pair in pairs if len({_ONE_PICTURE.get(sources[path], sources[path]) for path in pair}) > 1]
    print(f"{len(found)} of {len(originals)} copies found; {len(pairs) - len(wrong)} of {len(pairs)} pairs are right")
    print("  missed:", dict(Counter(c.name.split()[0] for c, o in originals.items() if frozenset((c, o)) not in found)))
    for pair in wrong:
        print("  wrong:", *sorted(path.name for path in pair))
    home.run("backup", scratch / "small.zip")
    thumbnails = {path.name: path for path in home.folder.glob("blobs/collections/*/thumbnails/*/*")}
    copied = _multiply(scratch / "small.zip", scratch / "large.zip")
    large = Home(scratch / "large")
    large.run("restore", scratch / "large.zip")
    [blobs] = large.folder.glob("blobs/collections/*")
    for digest, original in copied.items():
        (blobs / "thumbnails" / digest[:2]).mkdir(parents=True, exist_ok=True)
        os.link(thumbnails[original], blobs / "thumbnails" / digest[:2] / digest)
    with Server(large) as server, Client(server.grpc) as client:
        begun = time.perf_counter()
        total = client.collection().duplicates.list().total
        print(f"{ITEMS:,} items: {total:,} groups in {time.perf_counter() - begun:.0f} s")
    aligned = Comparisons.FromString((blobs / "comparisons").read_bytes()).pairs
    share = len({digest for pair in aligned for digest in (pair.first, pair.second)}) / ITEMS
    print(f"  {len(aligned):,} pairs were aligned, which hold {share:.0%} of the pictures")


def _multiply(small: Path, large: Path) -> dict[str, str]:
    """Repeats a backup's items under new digests, and returns the real digest of each.

    Each repeat's vectors are turned at random about their mean, so it keeps its own neighbours and gains no others.
    """
    random, copied = np.random.default_rng(0), dict[str, str]()
    with ZipFile(small) as source, ZipFile(large, "w") as target:
        target.writestr("manifest.json", source.read("manifest.json"))
        pages = [source.read(name) for name in source.namelist() if name.startswith("items/")]
        heads = (item.parts[0] for page in pages for item in BackupPage.FromString(page).items)
        mean = np.mean([values_of(head.vectors.named[_VECTOR]) for head in heads], axis=0)
        while len(copied) < ITEMS:
            a, b = (np.linalg.qr(np.c_[mean, random.normal(size=(len(mean), len(mean) - 1))])[0] for _ in range(2))
            turn = a @ b.T
            for page in map(BackupPage.FromString, pages):
                del page.items[ITEMS - len(copied) :]
                for item in page.items:
                    item.record.id = digest = digest_of(str(len(copied)).encode())
                    copied[digest], item.record.pictures[0].digest = item.record.pictures[0].digest, digest
                    vector = item.parts[0].vectors.named[_VECTOR]
                    vector.CopyFrom(pack(values_of(vector) @ turn))
                if page.items:
                    target.writestr(f"items/{len(copied):08}.pb", page.SerializeToString())
    return copied
