"""Builds the client that the flags ask for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os.path import realpath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aro import urls
from aro.errors import UsageError
from aro.http.client import Client
from aro.http.guard import Guard
from aro.http.transport import Network, Wrapper
from aro.placeholders import Placeholders
from aro.trusted import TrustedInputs

if TYPE_CHECKING:
    from aro.http.layers import Layer


def connect(
    options: Mapping[str, Any],
    trusted: TrustedInputs,
    named: Iterable[str],
    *,
    folder: Path,
    resumed: bool,
    placeholders: Placeholders | None = None,
    transports: Sequence[Callable[[Any], Any]] = (),
) -> Client:
    """`folder` holds the state, and `resumed` says that this run resumes an earlier process.

    --header and --cookie go to the URLs in `named`, or if there are none to the first one requested.
    """
    headers = {**options.get("header", {}), **options.get("cookie", {})}
    sites = [url for url in map(urls.resolve, named) if url and urls.is_web(url)]
    placeholders = Placeholders() if placeholders is None else placeholders
    network = open_network(
        options,
        trusted.names_host,
        folder=folder,
        resumed=resumed,
        placeholders=placeholders,
        transports=transports,
    )
    client = Client(network, {} if sites else headers, placeholders, live="replay" not in options)
    for site in sites:
        client.credentials.grant(site, headers)
    return client


def open_network(
    options: Mapping[str, Any],
    names_host: Callable[[str], bool],
    *,
    folder: Path,
    resumed: bool,
    placeholders: Placeholders,
    transports: Sequence[Callable[[Any], Any]] = (),
) -> Network:
    """`names_host` says whether the user named a host, and `transports` are those of the registry."""
    trusts = (lambda hostname: True) if options.get("allow-private") else names_host
    record, replay = (Path(options[name]) if name in options else None for name in ("record", "replay"))
    if record and replay and realpath(record) == realpath(replay):
        raise UsageError(f"--record and --replay both name {replay}", "Record to another file.")

    def cache(inner: "Layer") -> "Layer":
        from aro.http.cache import Cache

        return Cache(inner, folder / "cache", trusts, placeholders)

    archives: list[Wrapper] = []
    if replay:
        from aro.http.warc.replay import Replayer

        archives.append(lambda unused: Replayer(replay, placeholders))
    if record:
        from aro.http.warc.record import Recorder

        archives.append(lambda inner: Recorder(inner, record, placeholders, resumed=resumed))
    proxy, transports = options.get("proxy"), () if replay else transports
    return Network(Guard(trusts), proxy, transports=transports, cache=cache, archives=archives)
