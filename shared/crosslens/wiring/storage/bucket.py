"""Blobs in S3. obstore spends a tenth of the CPU on a request that botocore does."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from obstore.exceptions import BaseError, PermissionDeniedError, UnauthenticatedError
from obstore.store import S3Store

from crosslens.errors import UnavailableError

logger = logging.getLogger(__name__)


class Bucket:
    """Its endpoint and credentials come from the `AWS_` variables."""

    def __init__(self, url: str) -> None:
        self._store = S3Store.from_url(
            url,
            client_options={"allow_http": True, "connect_timeout": "3s", "timeout": "20s"},
            retry_config={"max_retries": 1, "retry_timeout": timedelta(seconds=5)},
        )

    def read(self, key: str) -> bytes | None:
        with _reaching(), _if_there():
            return bytes(self._store.get(key).bytes())
        return None

    def exists(self, key: str) -> bool:
        with _reaching(), _if_there():
            return self._store.head(key)["size"] > 0
        return False

    def keys_under(self, prefix: str) -> list[str]:
        with _reaching():
            return [each["path"] for page in self._store.list(prefix, chunk_size=1000) for each in page]

    def folders_under(self, prefix: str) -> list[str]:
        with _reaching():
            return sorted(self._store.list_with_delimiter(prefix)["common_prefixes"])

    def age(self, key: str) -> float:
        with _reaching():
            return time.time() - self._store.head(key)["last_modified"].timestamp()

    def write(self, key: str, data: bytes, *, durable: bool = False) -> None:
        try:
            with _reaching():
                self._store.put(key, data, use_multipart=False)
        except FileNotFoundError:
            raise UnavailableError(
                "the blob store lacks the bucket that CROSSLENS_BLOBS_URL names; create it"
            ) from None

    def delete(self, key: str) -> None:
        with _reaching(), _if_there():
            self._store.delete(key)

    def delete_under(self, prefix: str) -> None:
        with _reaching():
            for page in self._store.list(prefix, chunk_size=1000):
                self._store.delete([each["path"] for each in page])


def _if_there() -> suppress:
    """A key with an empty part, as a file with no digest has, is a ValueError."""
    return suppress(FileNotFoundError, ValueError)


@contextmanager
def _reaching() -> Iterator[None]:
    """Whatever goes wrong with the store is no fault of the item that is being worked on."""
    try:
        yield
    except BaseError as error:
        logger.warning("the blob store failed: %s", error)
        refused = isinstance(error, PermissionDeniedError | UnauthenticatedError)
        fault = "refuses the AWS_ credentials" if refused else "is not answering"
        raise UnavailableError(f"the blob store {fault}") from error
