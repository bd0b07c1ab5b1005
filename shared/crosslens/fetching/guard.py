"""Keeps the API's callers from reaching this machine or its network through a URL."""

import socket
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Any

import httpcore
import httpx

from crosslens.errors import UnreadableFileError

type Networks = Sequence[IPv4Network | IPv6Network]

_NAT64, _PUBLIC_V6 = ip_network("64:ff9b::/96"), ip_network("2000::/3")


def is_allowed(address: IPv4Address | IPv6Address, networks: Networks) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    public = address.is_global and not address.is_multicast and (address.version == 4 or address in _PUBLIC_V6)
    return public or any(address in network for network in networks)


class _Backend(httpcore.SyncBackend):
    """Connects to the very address that it checked, so a name cannot resolve one way and then another."""

    def __init__(self, networks: Networks) -> None:
        self._networks = networks

    def connect_tcp(self, host: str, port: int, *arguments: Any, **options: Any) -> httpcore.NetworkStream:
        try:
            found = [str(each[4][0]) for each in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        except OSError as error:
            raise httpcore.ConnectError(str(error)) from None
        if not all(is_allowed(ip_address(address), self._networks) for address in found):
            raise UnreadableFileError("is not at a public address; the owner allows others with serve --allow-network")
        for address in found[:-1]:
            try:
                return super().connect_tcp(address, port, *arguments, **options)
            except httpcore.ConnectError, httpcore.ConnectTimeout:
                continue
        return super().connect_tcp(found[-1], port, *arguments, **options)


class GuardedTransport(httpx.HTTPTransport):
    """Every connection passes the check, those that redirects lead to as well. It uses no proxy."""

    def __init__(self, networks: Networks) -> None:
        # httpx has no parameter for the pool's network backend.
        self._pool = httpcore.ConnectionPool(
            httpx.create_ssl_context(), max_connections=None, keepalive_expiry=5, network_backend=_Backend(networks)
        )
