"""Puts links on the frontier, each as queued or as skipped with its reason."""

from collections.abc import Callable

from aro import urls
from aro.crawl.rules import Rules
from aro.effects import Links
from aro.http.errors import Skipped
from aro.placeholders import Placeholders
from aro.store.frontier import Page, PageStatus
from aro.store.once import REASON as ONCE_REASON
from aro.store.once import Once
from aro.store.state import State

_RECENT = 20_000


class Admission:
    def __init__(
        self,
        state: State,
        rules: Rules,
        queued: Callable[[str, int], None],
        once: Once | None,
        placeholders: Placeholders,
    ) -> None:
        self._once = once
        self._placeholders = placeholders
        self._state = state
        self._rules = rules
        self._queued = queued
        # Most links are to pages that were met a moment ago; this spares the database those.
        self._recent: dict[tuple[object, ...], dict[str, int]] = {}

    def start_at(self, key: str) -> None:
        if self._rules.start_at(key):
            self._recent.clear()  # what was out of scope may be in it now

    def admit(self, links: Links, depth: int, referrer: int | None, *, listed: bool = False) -> None:
        """What a sitemap has `listed` is within any depth limit."""
        recent = self._recent.setdefault(
            (links.kind, links.scope, links.accept, links.refused, links.once, listed), {}
        )
        fresh = [url for url in links.urls if recent.get(url, depth + 1) > depth]
        if not fresh:
            return
        if len(recent) > _RECENT:
            recent.clear()
        rows: list[tuple[str, str, str, PageStatus, str | None]] = []
        for url in fresh:
            recent[url] = depth
            url = self._placeholders.conceal(url)
            if not urls.is_web(url):
                rows.append((url[:200], url[:200], "", "skipped", links.refused or "not a web address"))
                continue
            url = urls.redact(url)
            key = urls.key(url)
            host = urls.host(key)
            reason = links.refused or (
                self._rules.refusal(url, key, host, 0 if listed else depth, links.scope) if depth else None
            )
            if links.once and self._once and not reason and self._once.was_handled(key, links.kind):
                reason = ONCE_REASON
            rows.append((key, url, host, "skipped" if reason else "queued", reason))
            if not reason:
                self._queued(host, depth)
        self._state.frontier.add(links, rows, depth, referrer, self._state.phase)

    def admit_redirect(self, page: Page, target: str) -> None:
        """A start URL may lead anywhere; any other page must stay within the rules at every hop."""
        key = urls.key(target)
        if page.depth and (reason := self._rules.refusal(target, key, urls.host(key), 0, page.scope)):
            raise Skipped(reason, f"it redirects to {target}")
