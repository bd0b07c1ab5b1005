"""Asks a site for one thing at a time, no faster than it and the user allow."""

import threading
import time
import zlib
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from dataclasses import dataclass
from weakref import WeakValueDictionary

import httpx

from crosslens import limits
from crosslens.errors import UnreadableFileError
from crosslens.fetching import downloads
from crosslens_intake.sources.site.addresses import Site

type Pulse = Callable[[], None]
"""Called many times a second during any wait. It raises to stop the crawl."""

_PAUSES = (1, 4)
"""Seconds before the second and the third try."""
_MOST_WAITS_ASKED_FOR = 8
_FAILURES_IN_A_ROW = 10
_PULSE_SECONDS = 0.1
_GZIP = b"\x1f\x8b"
_NO_TEXT = ("image/", "video/", "audio/", "font/", "application/pdf", "application/zip")


class GivenUpError(Exception):
    """The crawl cannot go on, for the reason in the message."""


@dataclass(frozen=True)
class Answer:
    url: str
    status: int
    headers: httpx.Headers
    body: bytes
    redirect: str


@dataclass
class _Turn:
    """Times on the monotonic clock. Crawls of one site that run at once share them."""

    last: float = float("-inf")
    not_before: float = 0


_turns: WeakValueDictionary[object, _Turn] = WeakValueDictionary()
_lock = threading.Lock()


class Requester:
    def __init__(self, client: httpx.Client, site: Site, rate: float, pulse: Pulse) -> None:
        self._client, self._pulse, self._failures = client, pulse, 0
        self.interval = 1 / rate
        with _lock:
            self._turn = _turns.setdefault(site.name, _Turn())

    def get(self, url: str, headers: Mapping[str, str], limit: int) -> Answer:
        """Tries again after a fault that may pass. Raises UnreadableFileError if it does not."""
        if self._failures >= _FAILURES_IN_A_ROW:
            raise GivenUpError(f"{self._failures} pages in a row failed; ingest it again when the shop is back")
        pauses, asked_for = list(_PAUSES), 0
        while True:
            self._await_turn()
            try:
                answer = self._await_answer(url, headers, limit)
            except downloads.BROKEN as error:
                cause, asked = str(error) or "the connection broke", 0.0
            except (*downloads.HOPELESS, zlib.error) as error:
                raise UnreadableFileError(f"cannot be fetched: {error}") from None
            else:
                if answer.status not in downloads.MAY_PASS:
                    self._failures = 0
                    return answer
                cause, asked = downloads.describe_status(answer.status), downloads.retry_after(answer.headers)
            if asked > limits.CRAWL_WAIT_SECONDS or (asked_for := asked_for + bool(asked)) > _MOST_WAITS_ASKED_FOR:
                raise GivenUpError(f"it asks to be left alone for {asked:,.0f} s; ingest it again later")
            if not (asked or pauses):
                self._failures += 1
                raise UnreadableFileError(f"cannot be fetched: {cause}")
            self._turn.not_before = max(self._turn.not_before, time.monotonic() + (asked or pauses.pop(0)))

    def _await_turn(self) -> None:
        while True:
            self._pulse()
            with _lock:
                left = max(self._turn.last + self.interval, self._turn.not_before) - time.monotonic()
                if left <= 0:
                    self._turn.last = time.monotonic()
                    return
            time.sleep(min(left, _PULSE_SECONDS))

    def _await_answer(self, url: str, headers: Mapping[str, str], limit: int) -> Answer:
        """A read cannot be interrupted, so it is left to a thread that nothing waits for at exit."""
        answer = Future[Answer]()

        def download() -> None:
            try:
                answer.set_result(self._download(url, headers, limit))
            except Exception as error:
                answer.set_exception(error)

        threading.Thread(target=download, name="crawl", daemon=True).start()
        while wait([answer], _PULSE_SECONDS).not_done:
            self._pulse()
        return answer.result()

    def _download(self, url: str, headers: Mapping[str, str], limit: int) -> Answer:
        deadline, body = time.monotonic() + downloads.TOTAL_SECONDS, b""
        with self._client.stream("GET", url, headers={**headers, "Accept-Encoding": "gzip"}) as response:
            if response.is_success and not response.headers.get("content-type", "").startswith(_NO_TEXT):
                # A sitemap's own gzip may lie inside the server's.
                body = _unpacked(_unpacked(downloads.read_body(response, limit, deadline), limit), limit)
            redirect = str(response.next_request.url) if response.next_request else ""
            return Answer(url, response.status_code, response.headers, body, redirect)


def _unpacked(data: bytes, limit: int) -> bytes:
    if data.startswith(_GZIP):
        unpacker = zlib.decompressobj(wbits=31)
        if len(data := unpacker.decompress(data, limit + 1)) > limit:
            raise downloads.too_large(limit)
        if not unpacker.eof:
            raise UnreadableFileError("is cut short")
    return data
