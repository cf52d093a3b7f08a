"""Pictures of a page, with no secret in them or in their names."""

import asyncio
import re
from base64 import b64decode
from pathlib import Path

from aro.files import atomic_write
from aro.files.names import url_tag
from aro.render.steps.page import LivePage
from aro.secrets import Secrets

MAX_PIXELS = 16_384  # on a side


def name_for(url: str, identity: str, secrets: Secrets, ending: str = "") -> str:
    """`identity` tells apart the requests to one URL."""
    address = secrets.hide(url).partition("//")[2].partition("?")[0]
    words = "-".join(re.findall("[a-z0-9]+", address.lower()))[:100]
    return f"{words}-{url_tag(url + identity)}{ending}.png"


async def save(page: LivePage, path: Path, secrets: Secrets) -> None:
    session, texts = page.tab.session, await page.elements("texts")
    await page.elements("mask", [index for index, text in enumerate(texts) if secrets.hide(text) != text])
    size = (await session.send("Page.getLayoutMetrics"))["cssContentSize"]
    clip = {side: max(1, min(size[side], MAX_PIXELS)) for side in ("width", "height")}
    whole = {"clip": {"x": 0, "y": 0, "scale": 1, **clip}, "captureBeyondViewport": True}
    picture = await session.send("Page.captureScreenshot", whole)
    await page.elements("unmask")
    await asyncio.to_thread(_write, path, b64decode(picture["data"]))


def _write(path: Path, content: bytes) -> None:
    with atomic_write(path, sync=False) as draft:
        draft.write_bytes(content)
