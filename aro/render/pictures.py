"""Images and fonts, which are fetched only for a page that is to have a screenshot."""

import asyncio

from msgspec.structs import replace

from aro.http.client import Client
from aro.http.errors import FetchError
from aro.http.request import Request
from aro.http.response import Response
from aro.render.assets import Assets
from aro.settings import Settings

KINDS = ("Image", "Font")
MISSED = "images and fonts that a screenshot lacks"


async def fetch_picture(
    client: Client, assets: Assets, request: Request, settings: Settings
) -> Response | None:
    """None if it cannot be had in time. The page waits for it, and must not fail for want of a picture."""
    fetching = asyncio.create_task(assets.fetch(request, replace(settings, retries=0)))
    try:
        while not fetching.done():
            await asyncio.wait([fetching], timeout=settings.timeout / 3)
            if not (fetching.done() or client.is_paced(request.url, settings)):
                return None
        return fetching.result()
    except FetchError:
        return None
    finally:
        fetching.cancel()
