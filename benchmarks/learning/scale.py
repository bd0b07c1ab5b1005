"""A round of feedback on 100,000 items, whose vectors are synthetic and clustered."""

import time
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.scale.served import load, wait_for_index
from crosslens.client import Client, new_item
from tests.product import Home, Server

ITEMS, DIMENSIONS = 100_000, 768


def feedback_at_scale(data: Path, scratch: Path) -> None:
    random = np.random.default_rng(0)
    centres = random.normal(size=(300, DIMENSIONS))
    with Server(Home(scratch / "home")) as server, Client(server.grpc) as client:
        client.create_collection("large", signals=["words"])
        rows = ((centres[random.integers(300)] + random.normal(size=DIMENSIONS)).tolist() for _ in range(ITEMS))
        rate = load(client, "large", (new_item(n, vectors={"own": row}) for n, row in enumerate(rows)))
        print(f"{ITEMS:,} items loaded in {ITEMS / rate:.0f} s")
        wait_for_index(server, ITEMS)
        large = client.collection("large")
        for marks in (4, 10, 50):
            times = []
            for centre in centres[:30]:
                ids = [hit.id for hit in large.search(vectors={"own": centre}, limit=marks).hits]
                begun = time.perf_counter()
                large.search(vectors={"own": centre}, relevant=ids[::2], irrelevant=ids[1::2])
                times.append(1000 * (time.perf_counter() - begun))
            print(f"{marks} marks: median {median(times):.0f} ms, slowest {max(times):.0f} ms")
