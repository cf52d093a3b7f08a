"""Puts links on the frontier, each as queued or as skipped with its reason."""

from collections import defaultdict

from aro import urls
from aro.crawl.rules import Rules
from aro.crawl.scheduler import Scheduler
from aro.crawl.seen import SeenLinks
from aro.effects import Links
from aro.placeholders import Placeholders
from aro.store.frontier import NewPage
from aro.store.once import REASON as ONCE_REASON
from aro.store.once import Once
from aro.store.state import State


class Admission:
    def __init__(
        self, state: State, rules: Rules, scheduler: Scheduler, once: Once | None, placeholders: Placeholders
    ) -> None:
        self.seen = SeenLinks()
        self._state = state
        self._rules = rules
        self._scheduler = scheduler
        self._once = once
        self._placeholders = placeholders
        self._rows: defaultdict[tuple[object, ...], list[NewPage]] = defaultdict(list)
        self._samples: dict[tuple[object, ...], Links] = {}
        self._depths: dict[str, int] = {}  # the smallest that was queued for each host

    def add(self, links: Links, depth: int, referrer: int = 0, *, listed: bool = False) -> None:
        """Judge links, for the next `flush`. What a sitemap has `listed` is within any depth limit."""
        if listed:
            new = links.urls
        elif new := self.seen.new(links, depth):
            self.seen.add(links, new, depth)
        else:
            return
        group = (links.treatment, links.carry, links.request)
        self._samples[group] = links
        rows, depths, refusal = self._rows[group], self._depths, self._rules.refusal
        once = self._once if links.once else None
        for url in self._placeholders.conceal_all(new):
            if not url.startswith(urls.WEB_SCHEMES):
                rows.append((url[:200], url[:200], "", links.refused or "not a web address", depth, referrer))
                continue
            if "@" in url:
                url = urls.redact(url)
            key = urls.key(url)
            host = key.split("/", 3)[2]
            reason = links.refused or (depth and refusal(url, key, host, 0 if listed else depth, links.scope))
            key += links.identity
            if not reason and once and once.was_handled(key, links.kind):
                reason = ONCE_REASON
            rows.append((key, url, host, reason or "", depth, referrer))
            if not reason and depths.get(host, depth) >= depth:
                depths[host] = depth

    def flush(self) -> None:
        for group, rows in self._rows.items():
            self._state.frontier.add(self._samples[group], rows, self._state.phase)
        for host, depth in self._depths.items():
            self._scheduler.added(host, depth)
        for pending in (self._rows, self._samples, self._depths):
            pending.clear()
