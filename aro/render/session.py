"""Keeps a tab's cookies and storage in step with the run's, which all tabs and workers share."""

import asyncio
import json
import math
import re
import time
from contextlib import suppress
from email.utils import formatdate
from typing import Any

from playwright.async_api import CDPSession, Error

from aro import urls
from aro.http import cookies
from aro.http.cookies import Cookie
from aro.http.credentials import Credentials

_TOKEN = re.compile(r"token|jwt|auth(?!or\b)", re.I)


class Session:
    def __init__(self, devtools: CDPSession, credentials: Credentials) -> None:
        self._devtools = devtools
        self._credentials = credentials
        self._lock = asyncio.Lock()
        self._url = self._site = ""
        self._held = cookies.Jar()  # what Chromium had when we last looked
        self._restoring = ("", "")  # the script that restores storage, and Chromium's id for it
        self.has_new_cookies = False  # Chromium may have some that we have not seen
        self.wrote_database = self.stored_token = False  # by the present page

    async def enter(self, url: str) -> None:
        """Give Chromium what a page at this URL would find."""
        self._url, self._site = url, urls.site(url)
        await self.send_cookies()
        origin = urls.origin(url)
        items = list(self._credentials.storage.items(origin).items())
        script = f"window.__aro?.restore({json.dumps(origin)}, {json.dumps(items)})"
        if script != self._restoring[0]:
            if old := self._restoring[1]:
                await self._devtools.send("Page.removeScriptToEvaluateOnNewDocument", {"identifier": old})
            added = await self._devtools.send("Page.addScriptToEvaluateOnNewDocument", {"source": script})
            self._restoring = (script, added["identifier"])

    async def leave(self, changes: dict[str, Any]) -> None:
        """Take what monitor.js reports that the page has changed."""
        self.wrote_database |= changes["wrote_database"]
        self.stored_token |= any(value and _TOKEN.search(key[1:]) for key, value in changes["storage"])
        if changes["storage"]:
            self._credentials.store(urls.origin(self._url), dict(changes["storage"]))
        if changes["wrote_cookie"] or self.has_new_cookies:
            await self._take_cookies()

    async def notice(self, url: str, header: str) -> None:
        """A Cookie header that Chromium wrote shows whether a script has changed cookies."""
        if set(filter(None, header.split("; "))) != set(self._held.pairs(url)):
            await self._take_cookies()

    async def send_cookies(self) -> None:
        async with self._lock:
            held = self._held.of_site(self._site)
            changed = [
                cookie
                for identity, cookie in self._credentials.cookies_of(self._site).items()
                if _terms(cookie) != _terms(held.get(identity))
            ]
            await asyncio.gather(*map(self._send_cookie, changed))

    async def _send_cookie(self, cookie: Cookie) -> None:
        name = cookies.name_of(cookie.pair)
        host = f"[{cookie.domain}]" if ":" in cookie.domain else cookie.domain
        fields: dict[str, Any] = {
            "name": name,
            "value": cookie.pair.removeprefix(f"{name}="),
            "url": f"{'https' if cookie.secure else 'http'}://{host}/",
            "path": cookie.path,
            "secure": cookie.secure,
            "httpOnly": cookie.http_only,
        }
        if not cookie.host_only:
            fields["domain"] = f".{cookie.domain}"
        if cookie.same_site in ("strict", "lax") or (cookie.same_site == "none" and cookie.secure):
            fields["sameSite"] = cookie.same_site.title()
        if math.isfinite(cookie.expires):
            fields["expires"] = max(cookie.expires, 1)
        with suppress(Error):  # Chromium is stricter than our jar
            if (await self._devtools.send("Network.setCookie", fields))["success"]:
                self._held.add(cookie)

    async def _take_cookies(self) -> None:
        async with self._lock:
            self.has_new_cookies = False
            gone = self._held.of_site(self._site)
            for found in (await self._devtools.send("Network.getAllCookies"))["cookies"]:
                url, header = _as_header(found)
                if urls.site(url) == self._site and (cookie := cookies.parse(url, header)):
                    old = gone.pop(cookie.identity, None)
                    if _terms(cookie) != _terms(old):
                        self._take(url, header)
            for cookie in filter(_terms, gone.values()):
                domain = cookie.domain if cookie.host_only else f".{cookie.domain}"
                name = cookies.name_of(cookie.pair)
                self._take(
                    *_as_header(
                        {"name": name, "value": "x", "domain": domain, "path": cookie.path, "expires": 0}
                    )
                )

    def _take(self, url: str, header: str) -> None:
        if cookie := cookies.parse(url, header):
            self._held.add(cookie)
            # A page may put what was typed in a cookie, and the state holds no secret.
            self._credentials.receive(url, header, self._credentials.placeholders.mask(header) == header)


def _terms(cookie: Cookie | None) -> tuple[str, int] | None:
    """What counts as a change: the value, and roughly the end. Chromium keeps none for over 400 days."""
    if not cookie or (seconds := cookie.expires - time.time()) <= 0:
        return None
    return cookie.pair, int(cookie.expires) if seconds < 86_400 else 0


def _as_header(cookie: dict[str, Any]) -> tuple[str, str]:
    """A cookie of Chromium's, as a Set-Cookie header and the URL that would send it."""
    attributes = {
        f"{cookie['name']}={cookie['value']}": True,
        f"Path={cookie['path']}": True,
        f"Domain={cookie['domain']}": cookie["domain"].startswith("."),
        f"Expires={formatdate(max(cookie['expires'], 0), usegmt=True)}": cookie["expires"] >= 0,
        f"SameSite={cookie.get('sameSite')}": cookie.get("sameSite"),
        "Secure": cookie.get("secure"),
        "HttpOnly": cookie.get("httpOnly"),
    }
    header = "; ".join(text for text, applies in attributes.items() if applies)
    return f"https://{cookie['domain'].removeprefix('.')}/", header
