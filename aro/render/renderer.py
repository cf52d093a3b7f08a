"""The render stage: turns a response into the page that a person would see, if the settings ask for that."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from aro import urls
from aro.errors import AroError, FatalError, shorten
from aro.extras import require
from aro.http.client import Client
from aro.http.credentials import may_share
from aro.http.errors import FetchError
from aro.http.request import Request, is_page
from aro.http.response import Response
from aro.render.steps.context import StepContext
from aro.settings import Settings

if TYPE_CHECKING:
    from aro.render.browser import Browser


class Renderer:
    """What a page requests while it is rendered goes through the client like any other request."""

    def __init__(self, client: Client, context: StepContext) -> None:
        self._client = client
        self.context = context
        # By whether it shows images, which Chromium is told as it starts.
        self._browsers: dict[bool, Browser] = {}

    async def close(self) -> None:
        for browser in self._browsers.values():
            await browser.close()

    async def fetch(self, request: Request, settings: Settings) -> Response:
        """The fetch and render stages together, for a request outside a crawl's pipeline."""
        check_settings(settings)
        response = await self._client.fetch(request, settings)
        return await self.render(request, response, settings) if settings.changes_pages else response

    async def render(self, request: Request, response: Response, settings: Settings) -> Response:
        if settings.renders and is_page(request, response):
            browser = self._browser(shows_images=bool(settings.screenshot))
            response = await browser.render(_arrived(request, response), response, settings)
        elif response.ok and not all(step.optional for step in settings.steps):
            raise FetchError("steps need an HTML page", f"this is {shorten(response.media_type)}")
        if (settings.javascript or settings.iframes) and is_page(request, response):
            from aro.render.inline_frames import complete

            for state in (response, *response.later_states):
                await complete(self._client, _arrived(request, state), state, settings)
        return response

    def _browser(self, *, shows_images: bool) -> "Browser":
        if shows_images not in self._browsers:
            require("playwright.async_api", "browser", "rendering")
            from aro.render.browser import Browser

            self._browsers[shows_images] = Browser(self._client, self.context, shows_images=shows_images)
        return self._browsers[shows_images]


def check_settings(settings: Settings) -> None:
    """A bad blocklist or selector is an error even if no page comes to need it."""
    if settings.wait_for:
        from aro.html.selectors import selector

        try:
            selector(settings.wait_for).require_nodes(settings.wait_for)
        except AroError as error:
            raise FatalError(f"wait-for: {error.message}", error.hint) from None
    if settings.blacklist_file:
        from aro.render.blocklist import blocklist

        blocklist(settings.blacklist_file)


def _arrived(request: Request, response: Response) -> Request:
    """The request as it stands after its redirects. Its headers are only for the origin that it named."""
    home = urls.origin(request.url)
    stayed = all(may_share(home, urls.origin(url)) for url in (*response.redirects, response.url))
    return replace(request, url=response.url, headers=request.headers if stayed else {})
