"""Tells a site that is down, or a login that is lost, from failures of single pages.

A host's failures are held back until that is known. The test is to request a page that was read before,
or if there is none, a few pages from further on in the host's queue.
"""

import asyncio
import time
from collections import defaultdict

from msgspec.structs import replace

from aro import urls
from aro.crawl.failures import failure_of, outcome_of
from aro.crawl.pipeline import Result, Stages
from aro.crawl.queued import request_for
from aro.errors import SiteFailure
from aro.http.errors import FetchError
from aro.http.pacing import Pacer
from aro.store.frontier import Outcome, Page
from aro.store.state import State

_CHECK_EVERY = 8  # failures
_LOGIN_WITNESSES = 3  # some pages may be public
_UNREAD_SITE = 24  # failures in a row, for a site with no page to test
_SAMPLES = 3  # queued pages that are tried before such a site is given up
_BROKEN_SECTION = 100  # failures in a row
_STALLED_SECONDS = 20
_PROBE_SECONDS = 10
_FEW_HOSTS = 8
_HELD = Outcome("held")

Failure = tuple[Page, Outcome]


class Outage(SiteFailure):
    def __init__(self, page: Page, outcome: Outcome, *, was_read: bool, logged_in: bool) -> None:
        self.outcome = outcome
        cause = f"{outcome.reason} ({outcome.detail})" if outcome.detail else outcome.reason
        if outcome.cause == "denied":
            self._state = "the login is lost" if logged_in else "the site refuses the crawl"
        else:
            self._state = "the site is down" if outcome.transient else "the site is blocked"
        if was_read:
            super().__init__(
                f"{self._state}: {page.host} answers with {cause}"
                if outcome.status
                else f"{self._state}: {page.host}: {cause}",
                outcome.hint,
            )
        else:
            super().__init__(f"cannot read {page.url}: {cause}", outcome.hint)

    @property
    def for_other_pages(self) -> FetchError:
        return FetchError(f"not requested after {self.outcome.reason}", self._state)


class _Host:
    def __init__(self) -> None:
        self.held: list[Failure] = []
        self.releasable = 0  # how many of them are known to be failures of single pages
        self.unchecked = 0
        self.in_a_row = 0
        self.checked_at = float("-inf")
        self.samples: list[Page] = []  # one that answered, while no page was read


class Outages:
    def __init__(self, state: State, stages: Stages) -> None:
        assert isinstance(stages.client.pacer, Pacer)
        self._down: dict[str, Outage] = {}
        self._state = state
        self._stages = stages
        self._pacer = stages.client.pacer
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)
        self._due: set[str] = set()
        self._starts_up: set[str] | None = None  # the hosts of start URLs that are not known to be down
        # A section that has already stopped a run once is treated as permanently broken.
        earlier = [state, state.last_good]
        self._expects_broken_section = any(run and run.info.has_broken_section for run in earlier)

    @property
    def _logged_in(self) -> bool:
        return self._stages.settings.logged_in or self._stages.client.credentials.logged_in

    def sort(self, pages: list[Page], results: list[Result]) -> list[Failure]:
        """Mark each new failure among the results as held, and give those that are final at once."""
        final = []
        for page, result in zip(pages, results, strict=True):
            outcome = result.outcome
            if not (outcome and outcome.page_status == "failed" and result.effects is None):
                if not outcome and page.host in self._hosts:
                    self._hosts[page.host].in_a_row = 0
                continue
            result.outcome = _HELD
            if outcome.cause == "gone":
                self._hosts[page.host].in_a_row = 0
            if outcome.cause == "gone" or not self._stages.client.live or self._is_given_up(page.host):
                final.append((page, outcome))
            else:
                self._hold(page, outcome)
        return final

    def due(self) -> set[str]:
        """The hosts that have failed often enough to be checked."""
        due, self._due = self._due, set()
        return due

    def all_start_hosts_down(self) -> bool:
        if self._starts_up is None:
            self._starts_up = self._state.frontier.start_hosts() - self._down.keys()
        # A start URL that redirects counts for the host that it leads to, which is known only later.
        return len(self._starts_up) <= _FEW_HOSTS and self._state.frontier.start_hosts() <= self._down.keys()

    def close(self) -> None:
        for host in self._down:
            self._pacer.give_up(host, None)

    def _hold(self, page: Page, outcome: Outcome) -> None:
        host = self._hosts[page.host]
        host.held.append((page, outcome))
        host.unchecked += 1
        host.in_a_row += 1
        if host.unchecked >= _CHECK_EVERY:
            self._due.add(page.host)

    def _is_given_up(self, host: str) -> bool:
        return host in self._down and not self._hosts[host].held

    def hosts_with_failures(self) -> list[str]:
        return [name for name, host in self._hosts.items() if host.held]

    def stalled(self) -> list[str]:
        """Hosts whose pages are still being retried, with no good answer for long."""
        return list(filter(self._is_stalled, self._pacer.failing))

    def release(self, name: str) -> list[Failure]:
        """The held failures that are final."""
        host = self._hosts[name]
        count = len(host.held) if name in self._down else host.releasable
        released, host.held, host.releasable = host.held[:count], host.held[count:], 0
        return released

    async def check(self, name: str, *, idle: bool) -> Outage | None:
        """If `idle`, the crawl has nothing else left to do."""
        host, is_stalled = self._hosts[name], self._is_stalled(name)
        held, in_a_row = list(host.held), host.in_a_row
        if name in self._down or not (held or is_stalled):
            return None
        host.unchecked, host.checked_at = 0, time.monotonic()
        denied = [failure for failure in held if failure[1].cause == "denied" and self._logged_in]
        page, outcome = denied[0] if denied else held[-1] if held else self._slow_failure(name)
        is_silent = in_a_row and outcome.transient and outcome.status is None
        # Pages that were answered before an outage may be done after its first failures.
        lost = sum(failure[1].cause == "lost" for failure in held)
        ended_badly = idle and (lost > 1 or (in_a_row and not page.depth))
        if denied or is_stalled or is_silent or in_a_row > 1 or ended_badly:
            if probes := self._pages_to_probe(page, of_login=bool(denied)):
                if failure := await self._probe_all(probes, of_login=bool(denied)):
                    return self._set_down(*failure)
            elif held and in_a_row >= len(held) and (idle or is_stalled or in_a_row >= _UNREAD_SITE):
                if idle or not await self._may_answer_later(name, outcome):
                    self._state.info.unread_hosts.add(name)
                    return self._set_down(*min(held, key=lambda failure: failure[0].id), was_read=False)
            elif not idle:
                return None
        if outcome.cause == "lost" and not idle and (in_a_row or is_stalled):
            is_section = in_a_row >= _BROKEN_SECTION or (
                is_stalled and self._state.frontier.has_queued(_BROKEN_SECTION)
            )
            self._state.info.has_broken_section |= is_section
            if not self._expects_broken_section:
                return self._set_down(page, outcome) if is_section else None
        host.releasable = len(held)
        return None

    async def _may_answer_later(self, name: str, last: Outcome) -> bool:
        """Whether to go on with a host whose pages have all failed so far."""
        # A host is given up once for errors that may be those of single pages, so that a resume gets further.
        if name in self._state.info.unread_hosts and last.status not in (None, 429, 503):
            return True
        samples = self._state.frontier.queued_samples(name, _SAMPLES)
        outcomes = await asyncio.gather(*map(self._probe, samples))
        good = [page for page, bad in zip(samples, outcomes, strict=True) if not bad or bad.cause == "gone"]
        self._hosts[name].samples = good[:1]
        return bool(good)

    def _pages_to_probe(self, page: Page, *, of_login: bool) -> list[Page]:
        """Pages that were read before. Requesting them again shows whether the site is down."""
        frontier = self._state.frontier
        near = frontier.handled_near(page, _LOGIN_WITNESSES if of_login else 1)
        if not (of_login and near):
            near += frontier.handled_at(urls.origin(page.key))
        if of_login:  # a later page may have overtaken this one, and be the only private one that was read
            near += frontier.handled_near(page, _LOGIN_WITNESSES, later=True)
        return list(dict.fromkeys(near)) or self._hosts[page.host].samples

    async def _probe_all(self, probes: list[Page], *, of_login: bool) -> Failure | None:
        """One page that is now denied shows that a login is lost. A site is down only if all of them fail."""
        first = None
        for witness in probes:
            outcome = await self._probe(witness)
            if outcome and outcome.cause in ("lost", "denied"):
                first = first or (witness, outcome)
                if of_login:
                    break
            elif not of_login:
                return None
        return first

    async def _probe(self, page: Page) -> Outcome | None:
        usual, redirects = self._stages.settings, list[str]()
        timeout, retries = (
            min(usual.timeout, _PROBE_SECONDS),
            int(usual.retries and not self._is_slow(page.host)),
        )
        settings = replace(usual, cache=False, cache_ttl=None, timeout=timeout, retries=retries)
        request, settings = request_for(page, settings, self._stages.client.placeholders, redirects.append)
        # Steps may log in, or take long.
        settings = replace(settings, render=settings.renders, steps=(), screenshot=None)
        try:
            return failure_of(await self._stages.renderer.fetch(replace(request, urgent=True), settings))
        except FetchError as error:
            return outcome_of(error, page.url, redirects)

    def _is_slow(self, host: str) -> bool:
        return self._pacer.failing_since(host) < time.monotonic() - _STALLED_SECONDS

    def _is_stalled(self, host: str) -> bool:
        return (
            self._is_slow(host)
            and self._hosts[host].checked_at < time.monotonic() - _STALLED_SECONDS
            and host not in self._down
            and bool(self._state.frontier.queued(host, 1))
        )

    def _slow_failure(self, host: str) -> Failure:
        (page,) = self._state.frontier.queued(host, 1)
        return page, Outcome(
            "failed", f"no good answer for {_STALLED_SECONDS} s", cause="lost", transient=True
        )

    def _set_down(self, page: Page, outcome: Outcome, *, was_read: bool = True) -> Outage:
        self._down[page.host] = outage = Outage(page, outcome, was_read=was_read, logged_in=self._logged_in)
        self._pacer.give_up(page.host, outage.for_other_pages)
        if self._starts_up:
            self._starts_up.discard(page.host)
        return outage
