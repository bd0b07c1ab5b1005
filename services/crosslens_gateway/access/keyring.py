"""A recent copy of all keys, so that checking one, right or wrong, costs no call to the ledger."""

import hashlib
import math
import secrets
import threading
import time
from collections.abc import Mapping

from google.protobuf.empty_pb2 import Empty

from crosslens.internal.v1.keyring_pb2 import StoredKey
from crosslens.internal.v1.keyring_pb2_grpc import KeyringServiceStub
from crosslens.v1.keys_pb2 import DeleteKeyRequest, Key

_FRESH_SECONDS = 1


class Keyring:
    def __init__(self, stored: KeyringServiceStub) -> None:
        self._stored = stored
        self._keys: Mapping[str, Key] = {}
        self._read_at = -math.inf
        self._lock = threading.Lock()

    def find(self, secret: str) -> Key | None:
        return self._by_digest().get(_digest(secret))

    def all(self) -> list[Key]:
        return list(self._by_digest().values())

    def add(self, key: Key) -> str:
        """Store a key, and return its secret."""
        secret = f"clk_{secrets.token_urlsafe(32)}"
        self._stored.AddKey(StoredKey(digest=_digest(secret), key=key))
        self._expire()
        return secret

    def remove(self, name: str) -> None:
        self._stored.RemoveKey(DeleteKeyRequest(name=name))
        self._expire()

    def _by_digest(self) -> Mapping[str, Key]:
        with self._lock:
            if (now := time.monotonic()) - self._read_at > _FRESH_SECONDS:
                self._keys = {stored.digest: stored.key for stored in self._stored.ReadKeys(Empty()).keys}
                self._read_at = now
            return self._keys

    def _expire(self) -> None:
        with self._lock:
            self._read_at = -math.inf


def _digest(secret: str) -> str:
    """A secret is 256 random bits, so a slow or salted hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
