"""More searches at once than a server takes on. It should refuse the surplus promptly."""

import json
import random
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection

import numpy as np

from benchmarks.scale.products import some_words
from crosslens.client import Client
from crosslens.errors import CrosslensError, ResourceExhaustedError
from tests.product import Server

CALLS = 400
_FACETS = ["brand"]


def burst(server: Server, collection: str) -> None:
    def over_http(text: str) -> str:
        with closing(HTTPConnection(server.url.removeprefix("http://"), timeout=120)) as connection:
            body = json.dumps({"text": text, "facets": _FACETS}).encode()
            connection.request("POST", f"/v1/collections/{collection}/search", body)
            response = connection.getresponse()
            response.read()
        return "answered" if response.status == HTTPStatus.OK else f"status {response.status}"

    with Client(server.grpc) as client:

        def over_grpc(text: str) -> str:
            try:
                client.collection(collection).search(text, facets=_FACETS)
            except ResourceExhaustedError:
                return "RESOURCE_EXHAUSTED"
            return "answered"

        _all_at_once("gRPC", over_grpc)
    _all_at_once("HTTP", over_http)


def _all_at_once(way: str, search: Callable[[str], str]) -> None:
    chance, start = random.Random(way), threading.Barrier(CALLS)
    times: dict[str, list[float]] = defaultdict(list)

    def call(text: str) -> tuple[str, float]:
        start.wait()
        begun = time.perf_counter()
        try:
            outcome = search(text)
        except (CrosslensError, OSError) as error:
            outcome = type(error).__name__
        return outcome, 1000 * (time.perf_counter() - begun)

    with ThreadPoolExecutor(CALLS) as pool:
        for outcome, milliseconds in pool.map(call, [some_words(chance) for _ in range(CALLS)]):
            times[outcome].append(milliseconds)
    print(f"{CALLS} searches at once over {way}")
    for outcome, taken in sorted(times.items()):
        print(f"  {outcome}: {len(taken)}, median {np.median(taken):,.0f} ms, slowest {max(taken):,.0f} ms")
