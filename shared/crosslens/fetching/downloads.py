"""What every download needs: a client, a body of bounded size, and knowing when to try again."""

import time
from datetime import UTC
from email.utils import parsedate_to_datetime
from importlib.metadata import version

import httpx

from crosslens import limits
from crosslens.errors import UnreadableFileError
from crosslens.fetching.guard import GuardedTransport, Networks

AGENT = "Crosslens"
MOST_REDIRECTS = 10
SILENCE_SECONDS, TOTAL_SECONDS = 15, 120
MAY_PASS = frozenset({408, 425, 429, 500, 502, 503, 504})
BROKEN = (httpx.TimeoutException, httpx.NetworkError, httpx.RemoteProtocolError)
"""Errors that another try may not meet."""
HOPELESS = (httpx.HTTPError, httpx.InvalidURL, ValueError, OverflowError)


def new_client(networks: Networks | None, silence_seconds: float = SILENCE_SECONDS) -> httpx.Client:
    """Given `networks`, it reaches only those and the public internet."""
    # A compressed answer could unpack to any size.
    headers = {"User-Agent": f"{AGENT}/{version('crosslens')}", "Accept-Encoding": "identity"}
    transport = None if networks is None else GuardedTransport(networks)
    return httpx.Client(headers=headers, timeout=silence_seconds, transport=transport)


def describe_status(status: int) -> str:
    return f"its server answered {status} {httpx.codes.get_reason_phrase(status)}"


def retry_after(headers: httpx.Headers) -> float:
    """The seconds that a server asks to be left alone for, as a number or as a date."""
    asked = headers.get("retry-after", "")
    try:
        if asked.isdecimal():
            return float(asked)
        date = parsedate_to_datetime(asked)
        return max(date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time(), 0)
    except ValueError, OverflowError:
        return 0


def too_large(limit: int) -> UnreadableFileError:
    return UnreadableFileError(f"is larger than the limit of {limit // limits.MEGABYTE} MB")


def read_body(response: httpx.Response, limit: int, deadline: float) -> bytes:
    """The bytes as they were sent. `deadline` is on the monotonic clock."""
    if int(response.headers.get("content-length", 0)) > limit:
        raise too_large(limit)
    data = bytearray()
    for chunk in response.iter_raw():
        data += chunk
        if len(data) > limit:
            raise too_large(limit)
        if time.monotonic() > deadline:
            raise UnreadableFileError("cannot be fetched: it arrives too slowly")
    return bytes(data)
