"""Why a request gave no page."""

from aro.diagnostics import AroError, shorten


class FetchError(AroError):
    """`reason` is the short name under which the summary counts it. A `passing` fault is worth a retry."""

    def __init__(
        self, reason: str, detail: str = "", hint: str | None = None, *, passing: bool = False
    ) -> None:
        super().__init__(f"{reason} ({detail})" if detail else reason, hint)
        self.reason = reason
        self.detail = detail
        self.passing = passing

    def at(self, url: str) -> AroError:
        return AroError(f"cannot read {shorten(url, 200)}: {self.message}", self.hint)


class Declined(FetchError):
    """Nothing went wrong: a rule says not to read this page."""


class HeldBack(FetchError):
    """For now, no page of this host can be had."""
