"""Tells a site that is down, or a login that is lost, from failures of single pages.

A host's failures are held back until that is known. The test is to request a page that was read before.
"""

import time
from collections import defaultdict

from msgspec.structs import replace

from aro.crawl.failures import failure_of, outcome_of
from aro.errors import SiteFailure
from aro.http.client import Client
from aro.http.errors import FetchError
from aro.http.request import Request
from aro.settings import Settings
from aro.store.frontier import Outcome, Page
from aro.store.state import State

_CHECK_EVERY = 8  # failures
_LOGIN_WITNESSES = 3  # some pages may be public
_UNREAD_SITE = 24  # failures in a row, for a site with no page to test
_BROKEN_SECTION = 100  # failures in a row
_STALLED_SECONDS = 20
_PROBE_SECONDS = 10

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
    def for_other_pages(self) -> Outcome:
        return replace(self.outcome, detail=f"not requested, as {self._state}", cause="lost")


class _Host:
    def __init__(self) -> None:
        self.held: list[Failure] = []
        self.releasable = 0  # how many of them are known to be failures of single pages
        self.unchecked = 0
        self.in_a_row = 0
        self.checked_at = float("-inf")


class Outages:
    def __init__(self, state: State, client: Client, settings: Settings) -> None:
        self.down: dict[str, Outage] = {}
        self._state = state
        self._client = client
        self._settings = settings
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)
        # A section that has stopped a run once is taken to be broken for good.
        earlier = [state, state.last_good]
        self._expects_broken_section = any(run and run.info.has_broken_section for run in earlier)

    def answered(self, host: str) -> None:
        if host in self._hosts:
            self._hosts[host].in_a_row = 0

    def hold(self, page: Page, outcome: Outcome) -> bool:
        """Hold a failure back, unless it is plainly the page's own."""
        if outcome.cause == "gone":
            self.answered(page.host)
        if outcome.cause == "gone" or not self._client.live or self._is_given_up(page.host):
            return False
        host = self._hosts[page.host]
        host.held.append((page, outcome))
        host.unchecked += 1
        host.in_a_row += 1
        return True

    def _is_given_up(self, host: str) -> bool:
        return host in self.down and not self._hosts[host].held

    def is_due(self, host: str) -> bool:
        return self._hosts[host].unchecked >= _CHECK_EVERY

    def hosts_with_failures(self) -> list[str]:
        return [name for name, host in self._hosts.items() if host.held]

    def stalled(self) -> list[str]:
        """Hosts whose pages are still being retried, with no good answer for long."""
        limit = time.monotonic() - _STALLED_SECONDS
        return [
            name
            for name, since in self._client.failing_hosts().items()
            if max(since, self._hosts[name].checked_at) < limit
            and name not in self.down
            and self._state.frontier.queued(name, 1)
        ]

    def release(self, name: str) -> list[Failure]:
        """The held failures that are final."""
        host = self._hosts[name]
        count = len(host.held) if name in self.down else host.releasable
        released, host.held, host.releasable = host.held[:count], host.held[count:], 0
        return released

    async def check(self, name: str, *, idle: bool) -> Outage | None:
        """If `idle`, the crawl has nothing else left to do."""
        if name in self.down:
            return None
        host = self._hosts[name]
        held, in_a_row = list(host.held), host.in_a_row
        is_stalled = name in self.stalled()
        if not (held or is_stalled):
            return None
        host.unchecked, host.checked_at = 0, time.monotonic()
        denied = (
            [failure for failure in held if failure[1].cause == "denied"] if self._settings.logged_in else []
        )
        page, outcome = denied[0] if denied else held[-1] if held else self._slow_failure(name)
        is_silent = in_a_row and outcome.transient and outcome.status is None
        if denied or is_stalled or is_silent or in_a_row > 1 or (idle and in_a_row and not page.depth):
            witnesses = self._state.frontier.handled_before(page, _LOGIN_WITNESSES if denied else 1)
            if (
                not witnesses
                and held
                and in_a_row >= len(held)
                and (idle or is_stalled or in_a_row >= _UNREAD_SITE)
            ):
                return self._set_down(*min(held, key=lambda failure: failure[0].id), was_read=False)
            for witness in witnesses:
                if (failure := await self._probe(witness)) and failure.cause in ("lost", "denied"):
                    return self._set_down(witness, failure)
            if not witnesses and not idle:
                return None
        if outcome.cause == "lost" and not idle and (in_a_row or is_stalled):
            if in_a_row >= _BROKEN_SECTION or (is_stalled and self._state.frontier.has_backlog()):
                self._state.info.has_broken_section = True
                if not self._expects_broken_section:
                    return self._set_down(page, outcome)
            elif not self._expects_broken_section:
                return None
        host.releasable = len(held)
        return None

    def _slow_failure(self, host: str) -> Failure:
        (page,) = self._state.frontier.queued(host, 1)
        return page, Outcome(
            "failed", f"no good answer for {_STALLED_SECONDS} s", cause="lost", transient=True
        )

    def _set_down(self, page: Page, outcome: Outcome, *, was_read: bool = True) -> Outage:
        self.down[page.host] = Outage(page, outcome, was_read=was_read, logged_in=self._settings.logged_in)
        return self.down[page.host]

    async def _probe(self, page: Page) -> Outcome | None:
        timeout = min(self._settings.timeout, _PROBE_SECONDS)
        settings = replace(
            self._settings,
            cache=False,
            cache_ttl=None,
            timeout=timeout,
            retries=min(self._settings.retries, 1),
        )
        self._client.placeholders.trust(page.url)
        targets: list[str] = []
        try:
            return failure_of(
                await self._client.fetch(Request(page.url, admit=targets.append, urgent=True), settings)
            )
        except FetchError as error:
            return outcome_of(error, page.url, targets)
