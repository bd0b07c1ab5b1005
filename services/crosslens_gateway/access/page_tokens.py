"""Ties a search's page token to its key, since the list behind it was made under that key's limits."""

import hmac
import secrets

from crosslens.errors import InvalidArgumentError
from crosslens.v1.keys_pb2 import Key

# The lists are in this process's memory, so the signatures need not outlive it.
_SIGNING_KEY = secrets.token_bytes(32)


def sign(token: str, key: Key) -> str:
    signature = hmac.digest(hmac.digest(_SIGNING_KEY, key.SerializeToString(), "sha256"), token.encode(), "sha256")
    return token and f"{token}.{signature[:16].hex()}"


def verify(signed: str, key: Key) -> str:
    token = signed.rpartition(".")[0]
    if not hmac.compare_digest(sign(token, key).encode(), signed.encode()):
        raise InvalidArgumentError("page_token", "it has expired or is not this key's; search again without it")
    return token
