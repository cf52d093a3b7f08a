"""Which URLs a crawl goes to, and the reason for each that it does not."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from aro import urls
from aro.http.errors import Skipped
from aro.http.request import MAX_URL_LENGTH
from aro.settings import Settings
from aro.store.frontier import Page
from aro.values import patterns

MAX_REPEATS = 10  # of one path segment, or of one pair in the query
_FILE_ENDING = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,4}\Z")


def filtered(url: str, include: Iterable[Any], exclude: Iterable[Any]) -> str | None:
    if include and not any(patterns.search(pattern, url) for pattern in include):
        return "not included"
    if any(patterns.search(pattern, url) for pattern in exclude):
        return "excluded"
    return None


class Rules:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folders: dict[str, set[str]] = {}  # by host, with and without `www.`
        self._domains: set[str] | None = None

    def start_at(self, key: str) -> bool:
        """Take a start URL into the scope, and say whether that widened it."""
        host, folder = urls.host(key), _folder(_path(key))
        if folder in self._folders.get(host, ()):
            return False
        self._folders.setdefault(host, set()).add(folder)
        self._folders[urls.www_twin(host)] = self._folders[host]
        if self._domains is not None:
            self._domains.add(urls.registrable_domain(urls.hostname(key)))
        return True

    def refusal(self, url: str, key: str, host: str, depth: int, scope: str | None) -> str | None:
        settings = self._settings
        if not self._in_scope(key, host, scope or settings.scope):
            return "out of scope"
        if (settings.include or settings.exclude) and (
            why := filtered(url, settings.include, settings.exclude)
        ):
            return why
        if settings.depth is not None and depth > settings.depth:
            return "deeper than the depth limit"
        if len(url) > MAX_URL_LENGTH:
            return f"URL longer than {MAX_URL_LENGTH} characters"
        if url.count("/") + url.count("&") >= MAX_REPEATS and _repeats(url):
            return f"URL repeats a part over {MAX_REPEATS} times (a trap)"
        return None

    def admit_redirect(self, page: Page, target: str) -> None:
        """A start URL may lead anywhere; any other page must stay within the rules at every hop."""
        key = urls.key(target)
        if page.depth and (reason := self.refusal(target, key, urls.host(key), 0, page.scope)):
            raise Skipped(reason, f"it redirects to {target}")

    def _in_scope(self, key: str, host: str, scope: str) -> bool:
        if scope == "host":
            return host in self._folders
        if scope == "path":
            return (_path(key) + "/").startswith(tuple(self._folders.get(host, ())))
        if scope == "domain":
            if self._domains is None:
                self._domains = {
                    urls.registrable_domain(urls.hostname(f"http://{at}")) for at in self._folders
                }
            return urls.registrable_domain(urls.hostname(key)) in self._domains
        return True


def _path(url: str) -> str:
    return urls.defragment(url).partition("?")[0][url.index("/", 8) :]


def _folder(path: str) -> str:
    """`/docs` and `/docs/v1.2` are taken for folders, and `/docs/intro.html` for a file in one."""
    parent, _, name = path.rpartition("/")
    return f"{parent}/" if not name or _FILE_ENDING.search(name) else f"{path}/"


def _repeats(url: str) -> bool:
    return max(Counter(filter(None, re.split("[/?&]", url))).values()) > MAX_REPEATS
