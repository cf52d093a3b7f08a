"""Keeps a page from steering requests into the user's own machine or network."""

import ipaddress
from collections.abc import Callable

from aro.http.errors import Skipped

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def is_private(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if ip.is_site_local:
            return True
        # An IPv6 address that embeds an IPv4 address is judged as that address.
        wrapped = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 or int(ip) < 2**32 else None
        ip = ip.ipv4_mapped or ip.sixtofour or wrapped or ip
    return not ip.is_global or ip.is_multicast


class Guard:
    def __init__(self, trusts: Callable[[str], bool]) -> None:
        """`trusts` says whether a host may have a private address."""
        self.trusts = trusts

    def permitted(self, hostname: str, addresses: list[str]) -> list[str]:
        """Those of a host's addresses that may be connected to. Raises if there are none."""
        public = [address for address in addresses if not is_private(address)]
        if len(public) == len(addresses) or self.trusts(hostname):
            return addresses
        if not public:
            hint = "Name that host on the command line or in the script, or use --allow-private."
            raise Skipped("private address", f"{hostname} is in a private network", hint)
        return public
