"""Checks a new key, and puts its limits in the form in which they are compared."""

import re

from crosslens import filters, names
from crosslens.errors import InvalidArgumentError
from crosslens.v1.keys_pb2 import Key

_KEY_BYTES = 16 * 1024
_KEY_ID = re.compile(r"[^\W_][\w.-]{0,62}", re.ASCII)
_ORIGIN = re.compile(r"(https?)://([\w.-]+|\[[0-9a-f:]+\])(?::(\d{1,5}))?/?", re.ASCII)


def checked_key(key_id: str, wanted: Key) -> Key:
    if not _KEY_ID.fullmatch(key_id):
        raise InvalidArgumentError(
            "key_id",
            f'"{key_id}" cannot name a key: '
            'use up to 63 ASCII letters, digits, "-", "_" and ".", starting with a letter or digit',
        )
    if wanted.ByteSize() > _KEY_BYTES:
        raise InvalidArgumentError("key", f"a key's lists and filter may take up to {_KEY_BYTES // 1024} kB in all")
    if wanted.role not in Key.Role.values():
        raise InvalidArgumentError("key.role", "expected ROLE_SEARCH or ROLE_ADMIN")
    if wanted.calls_per_minute < 0:
        raise InvalidArgumentError("key.calls_per_minute", "it cannot be negative; 0 allows any number")
    for limit in ("fields", "filter", "origins"):
        if wanted.role == Key.ROLE_ADMIN and getattr(wanted, limit):
            raise InvalidArgumentError(f"key.{limit}", "only a search key can have this limit")
    try:
        filters.parse(wanted.filter)
    except InvalidArgumentError as error:
        raise InvalidArgumentError("key.filter", error.reason) from None
    collections = {names.parse_collection(name, "key.collections") for name in wanted.collections}
    return Key(
        name=f"keys/{key_id}",
        role=wanted.role or Key.ROLE_SEARCH,
        collections=sorted(map(names.collection_name, collections)),
        fields=sorted(set(wanted.fields)),
        filter=wanted.filter.strip(),
        origins=sorted(set(map(_origin, wanted.origins))),
        calls_per_minute=wanted.calls_per_minute,
    )


def _origin(text: str) -> str:
    """As a browser sends it: in lower case, with no default port and no slash."""
    match = _ORIGIN.fullmatch(text.lower())
    if not match:
        raise InvalidArgumentError(
            "key.origins", f'"{text}" is not an origin; give a scheme and an ASCII host, as in https://shop.example'
        )
    scheme, host, port = match.groups()
    usual = "443" if scheme == "https" else "80"
    return f"{scheme}://{host}" if port in (None, usual) else f"{scheme}://{host}:{port}"
