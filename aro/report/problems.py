"""The URLs that failed or were skipped, by reason, each with its referrer."""

from collections.abc import Iterator

from aro.errors import counted
from aro.report.markup import Content, Html, Quoter, note, tag
from aro.store.frontier import PageStatus
from aro.store.report_queries import ReportQueries

_MAX_REASONS = 50
_OPEN_UP_TO = 5
_KINDS: dict[PageStatus, tuple[str, int]] = {  # a heading, and the bytes that its lists may take
    "failed": ("Failed", 1_200_000),
    "raised": ("Handler errors", 500_000),
    "skipped": ("Skipped", 500_000),
}


def problems(
    counts_by_reason: list[tuple[PageStatus, str | None, int, str]],
    queries: ReportQueries,
    quoter: Quoter,
    why: str,
) -> Content:
    groups = {
        kind: [(reason, count) for status, reason, count, _ in counts_by_reason if status == kind]
        for kind in _KINDS
    }
    if not any(groups.values()):
        return note("No URL failed or was skipped.")
    label = "Filter by URL, referrer or reason"
    return [
        tag(
            "div.filter",
            Html(f'<input type="search" placeholder="{label}" aria-label="{label}">'),
            tag("output"),
            hidden=True,  # until the script runs
        ),
        (_kind(status, reasons, queries, quoter) for status, reasons in groups.items() if reasons),
        note("To learn what happened to any URL, listed here or not: ", tag("code", quoter.text(why, 1000))),
    ]


def _kind(
    status: PageStatus, reasons: list[tuple[str | None, int]], queries: ReportQueries, quoter: Quoter
) -> Content:
    """Rare reasons get their share of the space first, and common ones get the rest."""
    heading, room = _KINDS[status]
    shown, rest = reasons[:_MAX_REASONS], reasons[_MAX_REASONS:]
    groups: list[Html] = []
    for reason, count in reversed(shown):
        share = room // (len(shown) - len(groups))
        rows = list(_rows(queries.cases(status, reason), quoter, share))
        room -= sum(len(row.encode()) for row in rows)
        cut = f"the first {len(rows):,} are listed" if len(rows) < count else None
        title = tag("span.reason", quoter.text(reason or status))
        summary = tag("summary", title, tag("small", f"{count:,}"), cut and tag("small.cut", cut))
        unfold = status != "skipped" and count <= _OPEN_UP_TO
        groups.append(tag("details.group", summary, tag("ul", rows), open=unfold))
    left = f"Not listed: {counted(sum(count for _, count in rest), 'URL')} with rarer reasons."
    total = tag("small" if status == "skipped" else "small.bad", f"{sum(count for _, count in reasons):,}")
    return [tag("h3", heading, total), reversed(groups), note(left) if rest else None]


def _rows(cases: Iterator[tuple[str, str | None, str | None]], quoter: Quoter, room: int) -> Iterator[Html]:
    for url, referrer, detail in cases:
        row = tag(
            "li",
            tag("div", quoter.link(url)),
            tag("p", ["from ", quoter.link(referrer)] if referrer else "a start URL"),
            tag("p", quoter.text(detail)) if detail else None,
        )
        yield row
        if (room := room - len(row.encode())) <= 0:
            return
