"""Builds the client that the flags ask for."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from aro import urls
from aro.given import Given
from aro.net.client import Client
from aro.net.guard import Guard
from aro.net.transport import Router


def connect(
    options: Mapping[str, Any], given: Given, named: Iterable[str], *, folder: Path, resumed: bool
) -> Client:
    """`folder` holds the state, and `resumed` says that this run carries on from an earlier process.

    --header and --cookie go to the URLs in `named`, or if there are none to the first one requested.
    """
    guard = Guard((lambda hostname: True) if options.get("allow-private") else given.names_host)
    headers = {**options.get("header", {}), **options.get("cookie", {})}
    sites = [url for url in map(urls.resolve, named) if url and urls.is_web(url)]
    client = Client(Router(guard, options.get("proxy")), {} if sites else headers)
    for site in sites:
        client.credentials.grant(site, headers)
    return client
