"""Responses for commands that have no script: from the web by the request path, or from a file."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from aro.app.flags import state_folder
from aro.app.installed import installed_plugins
from aro.errors import AroError, as_usage_error
from aro.files import translate_os_errors
from aro.http.errors import FetchError
from aro.http.request import Request, web_address
from aro.http.response import Response
from aro.secrets import Secrets
from aro.settings import Settings
from aro.trusted import TrustedInputs

if TYPE_CHECKING:
    from aro.extract.feeds.fields import Feed
    from aro.registry import Registry


class Fetcher:
    def __init__(
        self,
        options: Mapping[str, Any],
        named: Iterable[str] = (),
        registry: "Registry | None" = None,
        *,
        has_script: bool = False,
    ) -> None:
        """`options` are converted flags. The URLs in `named` are the user's own, so they may be private."""
        from aro.app.network import connect
        from aro.render.renderer import Renderer
        from aro.render.steps.advice import ListAdvice
        from aro.render.steps.context import StepContext

        named = list(named)
        self.trusted = TrustedInputs()
        self.trusted.add_urls(named)
        self.settings = Settings().updated(options)
        if not registry and (options.get("plugin") or installed_plugins()):  # it loads all the verbs too
            from aro.app.plugins import vocabulary

            registry = vocabulary(options.get("plugin", ()))
        transports = registry.transports if registry else ()
        self.client = connect(
            options, self.trusted, named, folder=state_folder(options), resumed=False, transports=transports
        )
        advice = ListAdvice(has_script=has_script)
        context = StepContext(self.trusted, Secrets(), state_folder(options), advice)
        self.renderer = Renderer(self.client, context)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self.renderer.close()
        await self.client.close()

    async def get(self, address: str, settings: Settings | None = None, **details: Any) -> Response:
        """The page itself, or else an AroError that names the URL. `details` are those of a `Request`."""
        url = self.client.credentials.grant(typed_address(address), {})
        try:
            response = await self.renderer.fetch(Request(url, **details), settings or self.settings)
            response.refuse_wall()
            if not response.ok:
                raise FetchError(f"HTTP {response.status}")
        except FetchError as error:
            raise error.at(url) from None
        return response

    async def feed(self, address: str) -> "Feed":
        """The feed at an address, or the one that the page there advertises."""
        from aro.extract.feeds import find_feed

        return await find_feed(await self.get(address), self.get)


def typed_address(address: str) -> str:
    """A URL that a person typed, without its fragment unless that is a route."""
    with as_usage_error():
        return web_address(address, routes=True)


def saved_response(file: Path | None, max_size: int, url: str, media_type: bytes = b"") -> Response:
    """A file, or with none stdin, as if `url` had answered with it."""
    response = Response(url, 200, [(b"content-type", media_type)] if media_type else [])
    name = file or "stdin"
    with translate_os_errors("read", name), file.open("rb") if file else sys.stdin.buffer as stream:
        response.content = stream.read(max_size + 1)
    if len(response.content) > max_size:
        raise AroError(f"{name} is larger than {max_size:,} bytes", "Allow more with --max-size.")
    return response
