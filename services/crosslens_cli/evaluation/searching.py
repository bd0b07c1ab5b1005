"""Sends judged queries to a collection, a few at once."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import click

from crosslens.client import CollectionClient
from crosslens.errors import InvalidArgumentError, ResourceExhaustedError
from crosslens.v1.search_pb2 import Hit
from crosslens_cli.evaluation.judged.queries import Query
from crosslens_cli.terminal import now_and_then

_AT_ONCE = 4


def search(collection: CollectionClient, query: Query, **options: Any) -> Sequence[Hit]:
    """No hits if the signals cannot score this kind of query, as `words` cannot score a picture."""
    while True:
        try:
            return collection.search(query.text, item=query.item, image=query.image or b"", **options).hits
        except InvalidArgumentError as error:
            if error.field == "signals":
                return []
            raise InvalidArgumentError(query.place, str(error)) from None
        except ResourceExhaustedError as error:
            if not error.retry_seconds:
                raise
            time.sleep(error.retry_seconds)


def for_each[Answer](queries: Sequence[Query], answer: Callable[[Query], Answer]) -> list[Answer]:
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        return list(_with_progress(pool.map(answer, queries), len(queries)))
    finally:
        pool.shutdown(cancel_futures=True)


def _with_progress[Answer](answers: Iterable[Answer], total: int) -> Iterator[Answer]:
    if sys.stderr.isatty():
        with click.progressbar(answers, total, label="Searching", show_pos=True, file=sys.stderr) as bar:
            yield from bar
        return
    tell = now_and_then()
    for done, answer in enumerate(answers, 1):
        tell(f"{done:,}/{total:,} queries")
        yield answer
