"""64 clients search and change 300,000 products for ten minutes, each calling again as soon as it has an answer.

SOAK_PRODUCTS, SOAK_CLIENTS and SOAK_SECONDS change those numbers.
"""

import os
import random
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.scale.burst import burst
from benchmarks.scale.products import CATEGORIES, a_filter, a_price, a_product, a_vector, popular, products, some_words
from benchmarks.scale.served import Memory, MemoryWatch, load, wait_for_index
from crosslens.client import Client
from crosslens.client.collection import CollectionClient
from crosslens.errors import CrosslensError
from tests.product import Home, Server

PRODUCTS = int(os.environ.get("SOAK_PRODUCTS", 300_000))
CLIENTS = int(os.environ.get("SOAK_CLIENTS", 64))
SECONDS = float(os.environ.get("SOAK_SECONDS", 600))
_FACETS = ("brand", "colour", "category", "price")
_STRETCHES = 10


class Kind(NamedTuple):
    name: str
    share: int
    call: Callable[[CollectionClient, random.Random], object]


def _browse(shop: CollectionClient, chance: random.Random) -> object:
    narrower = f" AND {a_filter(chance)}" if chance.random() < 0.5 else ""
    return shop.search(filter=f"category:{popular(CATEGORIES, chance)}{narrower}", facets=_FACETS, order_by="price")


def _by_vector(shop: CollectionClient, chance: random.Random) -> object:
    vector = a_vector(popular(CATEGORIES, chance), chance)
    return shop.search(vectors={"own": vector}, filter=a_filter(chance) if chance.random() < 0.5 else "")


def _with_facets(shop: CollectionClient, chance: random.Random) -> object:
    return shop.search(some_words(chance), filter=a_filter(chance) if chance.random() < 0.5 else "", facets=_FACETS)


SEARCHES = (
    Kind("words", 35, lambda shop, chance: shop.search(some_words(chance))),
    Kind("words and a filter", 25, lambda shop, chance: shop.search(some_words(chance), filter=a_filter(chance))),
    Kind("words and four facets", 15, _with_facets),
    Kind("a category by price, and four facets", 5, _browse),
    Kind("a vector", 10, _by_vector),
)
UPDATES = (
    Kind(
        "a new price", 8, lambda shop, chance: shop.patch(str(chance.randrange(PRODUCTS)), {"price": a_price(chance)})
    ),
    Kind("a product put again", 2, lambda shop, chance: shop.put(a_product(chance.randrange(PRODUCTS), chance))),
)


class Call(NamedTuple):
    kind: Kind
    seconds: float
    error: str


def soak(data: Path, scratch: Path) -> None:
    """`data` is not used. An update returns once it can be searched."""
    with Server(Home(scratch / "home")) as server:
        with Client(server.grpc) as client:
            client.create_collection("shop", signals=["words"])
            rate = load(client, "shop", products(PRODUCTS))
        seconds = wait_for_index(server, PRODUCTS)
        print(f"{PRODUCTS:,} products: loaded at {rate:,.0f} a second, and indexed {seconds:.0f} s later", flush=True)
        _first_facets(server)
        keep_busy(server)
        burst(server, "shop")


def _first_facets(server: Server) -> None:
    """It reads every record, once for the server's life, so it is timed apart."""
    with Client(server.grpc) as client:
        begun = time.perf_counter()
        client.collection("shop").search(facets=_FACETS)
        print(f"the first facets of all products: {time.perf_counter() - begun:.1f} s", flush=True)


def keep_busy(server: Server) -> None:
    begun = time.perf_counter()
    with MemoryWatch(server) as watch, ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(_client, server.grpc, number, begun + SECONDS) for number in range(CLIENTS)]
    calls, seconds = [call for client in clients for call in client.result()], time.perf_counter() - begun
    print(f"{CLIENTS} clients for {seconds:.0f} s")
    _report("all searches", [call for call in calls if call.kind in SEARCHES], seconds)
    for kind in (*SEARCHES, *UPDATES):
        _report(kind.name, [call for call in calls if call.kind is kind], seconds)
    errors = Counter(call.error for call in calls if call.error)
    print(f"  errors: {errors.total()} in {len(calls):,} calls", *errors.most_common(5))
    for number, readings in enumerate(np.array_split(watch.readings, min(_STRETCHES, len(watch.readings))), 1):
        print(f"  memory, stretch {number}: {Memory(*readings.mean(axis=0))}", flush=True)


def _client(address: str, number: int, until: float) -> list[Call]:
    chance, kinds, calls = random.Random(f"client {number}"), (*SEARCHES, *UPDATES), []
    with Client(address) as client:
        shop = client.collection("shop")
        while (begun := time.perf_counter()) < until:
            [kind], error = chance.choices(kinds, [each.share for each in kinds]), ""
            try:
                kind.call(shop, chance)
            except CrosslensError as failure:
                error = f"{type(failure).__name__}: {failure}"
            calls.append(Call(kind, time.perf_counter() - begun, error))
    return calls


def _report(name: str, calls: Sequence[Call], seconds: float) -> None:
    if times := [1000 * call.seconds for call in calls if not call.error]:
        median, p99 = np.percentile(times, [50, 99])
        print(f"  {name}: {len(times) / seconds:.1f} a second, median {median:,.0f} ms, p99 {p99:,.0f} ms")
