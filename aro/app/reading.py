"""The request path, for commands that read the web without a script."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

from aro.app.flags import state_folder
from aro.app.network import connect
from aro.diagnostics import of_the_command
from aro.given import Given
from aro.net.ask import Ask, web_address
from aro.net.errors import FetchError
from aro.net.response import Response
from aro.settings import Settings

if TYPE_CHECKING:
    from aro.feeds.fields import Feed


class Reader:
    def __init__(self, options: Mapping[str, Any], named: Iterable[str] = ()) -> None:
        """`options` are converted flags. The URLs in `named` are the user's own, so they may be private."""
        named = list(named)
        self.given = Given()
        self.given.add_urls(named)
        self.settings = Settings().updated(options)
        self.client = connect(options, self.given, named, folder=state_folder(options), resumed=False)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.client.close()

    async def get(self, address: str, **details: Any) -> Response:
        """A good response, or else an AroError that names the URL. `details` are those of an `Ask`."""
        url = self.client.credentials.grant(typed_address(address), {})
        try:
            response = await self.client.fetch(Ask(url, **details), self.settings)
            if not response.ok:
                raise FetchError(f"HTTP {response.status}")
        except FetchError as error:
            raise error.at(url) from None
        return response

    async def feed(self, address: str) -> "Feed":
        """The feed at an address, or the one that the page there advertises."""
        from aro.feeds import find_feed

        return await find_feed(await self.get(address), self.get)


def typed_address(address: str) -> str:
    """A URL that a person typed, without its fragment."""
    with of_the_command():
        return web_address(address)
