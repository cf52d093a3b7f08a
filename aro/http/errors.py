"""Why a request gave no page."""

from aro.errors import AroError, shorten

TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504)


class FetchError(AroError):
    """`reason` is the short name under which the summary counts it. A `transient` error is retried."""

    def __init__(
        self, reason: str, detail: str = "", hint: str | None = None, *, transient: bool = False
    ) -> None:
        super().__init__(f"{reason} ({detail})" if detail else reason, hint)
        self.reason = reason
        self.detail = detail
        self.transient = transient

    def at(self, url: str) -> AroError:
        return AroError(f"cannot read {shorten(url, 200)}: {self.message}", self.hint)


class BadRedirect(FetchError):
    """The redirects lead to no page."""


class StatusError(FetchError):
    """The server answered, but not with the page."""

    def __init__(self, status: int) -> None:
        super().__init__(f"HTTP {status}", transient=status in TRANSIENT_STATUSES)
        self.status = status


class Skipped(FetchError):
    """Nothing went wrong: a rule says not to read this page."""


class LoginRequired(FetchError):
    """A browser step met a login page in place of its own."""


class HostUnavailable(FetchError):
    """For now, no page of this host can be fetched."""


def timed_out(seconds: float) -> FetchError:
    return FetchError("timed out", f"after {seconds:g} s", "Allow more time with --timeout.", transient=True)


def too_large(max_size: int) -> FetchError:
    return FetchError("body too large", f"over {max_size:,} bytes", "Allow more with --max-size.")
