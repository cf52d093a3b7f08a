"""One Chromium process, with no way to the network."""

import asyncio
import os
import shutil
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from traceback import walk_tb
from typing import Any

from playwright.async_api import Browser, async_playwright

from aro.errors import FatalError, shorten

_NAMES = (
    # The headless shell is quicker, since it has no window to keep up to date.
    *("chromium-headless-shell", "chrome-headless-shell"),
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
)
# This list takes the place of Playwright's, so it begins with those. The last two lines cost time on each
# page: a spare process, a new frame for each document, and parts of a window that nobody sees.
_UNWANTED_FEATURES = """
    AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose HttpsUpgrades LensOverlay MediaRouter
    HttpsFirstBalancedModeAutoEnable PaintHolding ThirdPartyStoragePartitioning OptimizationHints Translate
    AvoidCorsURLLoaderRestartOnRedirect NetworkTimeServiceQuerying AimEnabled PreconnectToSearch
    SpareRendererForSitePerProcess RenderDocument BackForwardCache PreloadTopChromeWebUI InitialWebUI
    WebUIReloadButton WebUIOmniboxPopup WebUIOmniboxAimPopup WebUIOmniboxFullPopup
"""
FEATURES_FLAG = f"--disable-features={','.join(_UNWANTED_FEATURES.split())}"
_FLAGS = (
    # A request that aro does not relay goes to a proxy that does not resolve, so it reaches no server.
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # UDP passes by a proxy. The headless shell and the full browser each have their own flag.
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--block-new-web-contents",  # the headless shell has no popup blocker
    "--disable-gpu",
    FEATURES_FLAG,
)
# An image that failed instead would run `onerror`, which often swaps its address for a placeholder's.
_NO_IMAGES = "--blink-settings=imagesEnabled=false"
PATIENCE = 30  # seconds allowed for a call that should return at once


def installed() -> str | None:
    return next(filter(None, map(shutil.which, _NAMES)), None)


class Chromium:
    """Playwright's driver and Chromium each end when their pipe closes, so neither can outlive aro."""

    def __init__(self, *, shows_images: bool = False) -> None:
        self._flags = _FLAGS if shows_images else (*_FLAGS, _NO_IMAGES)
        self._lock = asyncio.Lock()
        self._started = AsyncExitStack()
        self._browser: Browser | None = None
        self._fault: FatalError | None = None

    async def running(self) -> Browser:
        """The browser, started on first use and after a crash."""
        async with self._lock:
            if self._fault:
                raise self._fault
            if not self._browser:
                await self.close()
                try:
                    self._browser = await self._start()
                except FatalError as fault:
                    self._fault = fault
                    raise
            return self._browser

    async def survived(self, browser: Browser) -> bool:
        """Whether a browser still answers. One that does not is replaced on next use."""
        try:
            async with asyncio.timeout(PATIENCE):
                await (await browser.new_browser_cdp_session()).detach()
        except Exception:
            if self._browser is browser:
                self._browser = None
            return False
        return True

    async def close(self) -> None:
        self._browser = None
        with suppress(Exception):  # a dead driver raises no narrower type
            await asyncio.wait_for(self._started.aclose(), PATIENCE)

    async def _start(self) -> Browser:
        asyncio.get_running_loop().set_exception_handler(_report_unless_driver_ended)
        playwright = await self._started.enter_async_context(async_playwright())
        path = installed() or playwright.chromium.executable_path
        if not Path(path).exists():
            hint = "Put `chromium` or `google-chrome` on PATH, or run: playwright install chromium"
            raise FatalError("rendering needs Chromium, and none was found", hint)
        try:
            return await playwright.chromium.launch(
                executable_path=path,
                args=self._flags,
                ignore_default_args=["--disable-popup-blocking"],
                # On Ctrl-C the driver would kill Chromium before that has emptied its temporary folder.
                handle_sigint=False,
                # Playwright turns the sandbox off for everyone, but only root cannot have it.
                chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
            )
        except Exception as error:
            cause = "its sandbox is unavailable" if "sandboxing failed" in str(error) else first_line(error)
            raise FatalError(
                f"cannot start {path}: {cause}", "See what it says when run with --headless."
            ) from None


def _report_unless_driver_ended(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Playwright tells its driver of each cancelled call, even after the pipe to that has closed."""
    error = context.get("exception")
    is_closed = isinstance(error, RuntimeError) and "closed" in str(error)
    frames = walk_tb(error.__traceback__) if error and is_closed else ()
    if not any(frame.f_globals.get("__name__", "").startswith("playwright.") for frame, _ in frames):
        loop.default_exception_handler(context)


def first_line(error: Exception) -> str:
    """Playwright's message, without the name of the call and the log."""
    return shorten(str(error).partition("\n")[0].split(": ", 1)[-1], 200)
