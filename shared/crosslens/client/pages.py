"""Walks through the pages of a list method."""

from collections.abc import Callable, Iterator
from typing import Any

from crosslens import limits


def pages[Response](method: Callable[[Any], Response], request: Any) -> Iterator[Response]:
    request.page_size = limits.PAGE_SIZE
    while True:
        response: Any = method(request)
        yield response
        request.page_token = response.next_page_token
        if not request.page_token:
            return
