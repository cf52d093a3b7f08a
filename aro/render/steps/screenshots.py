"""Pictures of a page, with no secret in them or in their names."""

import asyncio
import re
from base64 import b64decode
from pathlib import Path

from aro.files import atomic_write
from aro.files.names import url_tag
from aro.http.request import Request
from aro.render.steps.context import StepContext
from aro.render.steps.page import LivePage
from aro.secrets import Secrets
from aro.steps import identity_of

MAX_PIXELS = 16_384  # on a side


def name_for(url: str, identity: str, secrets: Secrets, ending: str = "") -> str:
    """`identity` tells apart the requests to one URL."""
    address = secrets.hide(url).partition("//")[2].partition("?")[0]
    words = "-".join(re.findall("[a-z0-9]+", address.lower()))[:100]
    return f"{words}-{url_tag(url + identity)}{ending}.png"


class Screenshots:
    def __init__(self, page: LivePage, request: Request, context: StepContext) -> None:
        self._page = page
        self._request = request
        self._context = context

    async def of_page(self, place: str, ending: str) -> None:
        """`place` is a folder, or a PNG file."""
        path = Path(place)
        path = path.with_stem(path.stem + ending) if _is_file(place) else path / self._name(ending)
        await self._page.elements("loadImages")
        await _save(self._page, path, self._context.secrets)

    async def of_failure(self, step_number: int) -> Path:
        folder = self._context.state_folder / "screenshots"
        if place := self._page.tab.settings.screenshot:
            folder = Path(place).parent if _is_file(place) else Path(place)
        path = folder / self._name(f"-step-{step_number}-failed")
        await _save(self._page, path, self._context.secrets)
        return path

    def _name(self, ending: str) -> str:
        request, secrets = self._request, self._context.secrets
        body = secrets.placeholders.pack(request.body or b"")
        steps = identity_of(self._page.tab.settings.steps, secrets.placeholders)
        return name_for(request.url, f"{body!r}{steps}", secrets, ending)


def _is_file(place: str) -> bool:
    return place.lower().endswith(".png")


async def _save(page: LivePage, path: Path, secrets: Secrets) -> None:
    session, texts = page.tab.session, await page.elements("texts")
    await page.elements("mask", [index for index, text in enumerate(texts) if secrets.hide(text) != text])
    # Afterwards Chromium restores the viewport that this session has set, and Playwright's is another.
    viewport = {**(page.tab.page.viewport_size or {}), "deviceScaleFactor": 1, "mobile": False}
    screen = {"screenWidth": viewport["width"], "screenHeight": viewport["height"]}
    await session.send("Emulation.setDeviceMetricsOverride", viewport | screen)
    size = (await session.send("Page.getLayoutMetrics"))["cssContentSize"]
    clip = {side: max(1, min(size[side], MAX_PIXELS)) for side in ("width", "height")}
    whole = {"clip": {"x": 0, "y": 0, "scale": 1, **clip}, "captureBeyondViewport": True}
    picture = await session.send("Page.captureScreenshot", whole)
    await page.elements("unmask")
    await asyncio.to_thread(_write, path, b64decode(picture["data"]))


def _write(path: Path, content: bytes) -> None:
    with atomic_write(path) as draft:
        draft.write_bytes(content)
