"""Keeps fetch to the public internet."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from sources.web.failures import RefusedError, UnreachableError
from sources.web.urls import host_of, port_of

Resolver = Callable[[str], Awaitable[list[str]]]
_NAT64 = ip_network("64:ff9b::/96")


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


async def checked_addresses(
    url: httpx.URL, allow_hosts: Sequence[str], resolver: Resolver
) -> list[str]:
    """Where to connect for `url`. Connecting by name instead would let DNS answer differently."""
    host = host_of(url)
    try:
        addresses = [str(ip_address(host))]
    except ValueError:
        try:
            addresses = await resolver(host)
        except (OSError, UnicodeError):
            raise UnreachableError(f"cannot find {host}; check the address and network") from None
    if not _is_allowed(url, allow_hosts) and not all(map(is_public, addresses)):
        raise RefusedError(
            f"{host} is not a public address; to read it, add it to RESEARCH_ALLOW_HOSTS"
        )
    # IPv4 first, since many networks resolve IPv6 and cannot route it.
    return sorted(dict.fromkeys(addresses), key=lambda address: ":" in address)


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return is_public(str(IPv4Address(address.packed[-4:])))
        if inner := address.ipv4_mapped or address.sixtofour:
            return is_public(str(inner))
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


def _is_allowed(url: httpx.URL, allow_hosts: Sequence[str]) -> bool:
    host = host_of(url)
    written = f"[{host}]" if ":" in host else host
    names = {host, written, f"{written}:{port_of(url)}"}
    return any(entry.lower().split("://")[-1].rstrip("/") in names for entry in allow_hosts)
