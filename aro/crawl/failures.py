"""What a response or an error means for the page that was asked for."""

from aro.html.walls import Wall
from aro.http.errors import TRANSIENT_STATUSES, FetchError, HostUnavailable, LoginRequired, Skipped
from aro.http.response import Response
from aro.store.frontier import Cause, Outcome


def cause_of(status: int) -> Cause:
    if status in (404, 410):
        return "gone"
    return "lost" if status >= 500 or status in TRANSIENT_STATUSES else "denied"


def failure_of(response: Response) -> Outcome | None:
    """None if the response is the page."""
    status = response.status
    if (wall := response.wall) and (wall is Wall.BOT_CHECK or status not in (404, 410)):
        detail = f"at {response.url}" if response.redirects else ""
        return Outcome("failed", wall.value, detail, status, cause="denied" if wall is Wall.LOGIN else "lost")
    if response.ok:
        return None
    return Outcome(
        "failed",
        f"HTTP {status}",
        "",
        status,
        cause=cause_of(status),
        transient=status >= 500 or status in TRANSIENT_STATUSES,
    )


def outcome_of(error: FetchError, url: str, redirects: list[str]) -> Outcome:
    """`redirects` holds the URLs that `url` led to."""
    if isinstance(error, LoginRequired):
        return Outcome("failed", error.reason, error.detail, 200, cause="denied")
    if not isinstance(error, Skipped):
        transient = error.transient or isinstance(error, HostUnavailable)
        return Outcome(
            "failed", error.reason, error.detail, hint=error.hint, cause="lost", transient=transient
        )
    if redirects and _leads_to_login(url, redirects[-1]):
        return Outcome("failed", Wall.LOGIN.value, f"at {redirects[-1]}", cause="denied")
    return Outcome("skipped", error.reason, error.detail, hint=error.hint)


def _leads_to_login(url: str, target: str) -> bool:
    """A login page is often on another host, or closed to crawlers."""
    from aro.html.addresses import is_login_address

    return is_login_address(target) and not is_login_address(url)


def is_login_redirect(outcome: Outcome) -> bool:
    """A link that leads to a login page works, so it is not for a CrawlFailure Handler."""
    return outcome.cause == "denied" and (outcome.status or 200) < 300
