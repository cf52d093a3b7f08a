"""Builds the client that the flags ask for."""

from collections.abc import Iterable, Mapping
from os.path import realpath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aro import urls
from aro.errors import UsageError
from aro.http.client import Client
from aro.http.guard import Guard
from aro.http.transport import Router
from aro.placeholders import Placeholders
from aro.trusted import TrustedInputs

if TYPE_CHECKING:
    from httpx import AsyncBaseTransport


def connect(
    options: Mapping[str, Any],
    given: TrustedInputs,
    named: Iterable[str],
    *,
    folder: Path,
    resumed: bool,
    placeholders: Placeholders | None = None,
) -> Client:
    """`folder` holds the state, and `resumed` says that this run carries on from an earlier process.

    --header and --cookie go to the URLs in `named`, or if there are none to the first one requested.
    """
    headers = {**options.get("header", {}), **options.get("cookie", {})}
    sites = [url for url in map(urls.resolve, named) if url and urls.is_web(url)]
    placeholders = Placeholders() if placeholders is None else placeholders
    transport = _transport(options, given, folder, resumed, placeholders)
    client = Client(transport, {} if sites else headers, placeholders, live="replay" not in options)
    for site in sites:
        client.credentials.grant(site, headers)
    return client


def _transport(
    options: Mapping[str, Any], given: TrustedInputs, folder: Path, resumed: bool, placeholders: Placeholders
) -> "AsyncBaseTransport":
    trusts = (lambda hostname: True) if options.get("allow-private") else given.names_host
    record, replay = (Path(options[name]) if name in options else None for name in ("record", "replay"))
    if record and replay and realpath(record) == realpath(replay):
        raise UsageError(f"--record and --replay both name {replay}", "Record to another file.")

    def cached(wire: "AsyncBaseTransport") -> "AsyncBaseTransport":
        from aro.http.cache import Cache

        return Cache(wire, folder / "cache", trusts, placeholders)

    transport: AsyncBaseTransport = Router(Guard(trusts), options.get("proxy"), cached)
    if replay:
        from aro.http.warc.replay import Replayer

        transport = Replayer(replay, placeholders)
    if record:
        from aro.http.warc.record import Recorder

        transport = Recorder(transport, record, placeholders, resumed=resumed)
    return transport
