"""The report's sections, and the document around them."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from hashlib import sha256
from http import HTTPStatus
from pathlib import Path

from msgspec import Struct

from aro import __version__
from aro.errors import counted
from aro.files import atomic_write
from aro.report.markup import Content, Html, Quoter, bars, note, rendered, tag
from aro.report.problems import problems
from aro.report.progress import charts, duration
from aro.report.records import repository
from aro.report.tree import Tree
from aro.secrets import Secrets
from aro.store.frontier import PageStatus
from aro.store.info import Verdict
from aro.store.report_queries import ReportQueries
from aro.store.state import State
from aro.store.timeline import Moment

_MAX_WARNINGS = 200
_TONES = {Verdict.COMPLETE: "good", Verdict.INCOMPLETE: "warn"}
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class ReportData(Struct, frozen=True):
    """The facts of a run that are not in its state file."""

    script: str
    why: str  # the command that explains a URL
    handler_errors: int = 0
    excerpts: tuple[str, ...] = ()  # the first handler errors, with their source lines
    error: str | None = None  # the one that ended the run


def write_report(path: Path, state: State, report: ReportData, secrets: Secrets) -> None:
    quoter = Quoter(secrets)
    style, script = (Path(__file__).with_name(name).read_text("utf-8") for name in ("page.css", "filter.js"))
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    head = Html(
        f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta http-equiv="x-dns-prefetch-control" content="off"><meta name="referrer" content="no-referrer">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
    )
    document = tag(
        "html",
        tag("head", head, tag("title", quoter.text(report.script), " · aro"), tag("style", Html(style))),
        tag("body", _body(state, report, quoter), tag("script", Html(script))),
        lang="en",
    )
    with atomic_write(path) as draft:
        draft.write_text(f"<!doctype html>\n{document}\n", "utf-8", "backslashreplace")


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _body(state: State, report: ReportData, quoter: Quoter) -> Content:
    counts, moments = state.frontier.counts(), state.timeline.moments()
    sections = {
        title: Html(rendered(body)) for title, body in _sections(state, report, counts, moments, quoter)
    }
    anchors = {title: title.split()[0].lower() for title in sections}
    verdict = tag(f"small.{_TONES.get(state.info.verdict, 'bad')}", state.info.verdict.title())
    evidence = report.error or state.info.evidence
    written = f"Report by aro {__version__}, {datetime.now().astimezone():%Y-%m-%d %H:%M %Z}"
    return [
        tag("header", tag("h1", quoter.text(report.script), verdict), note(written)),
        tag("nav", (tag("a", title, href=f"#{anchor}") for title, anchor in anchors.items())),
        tag(
            "main",
            tag("pre.error", quoter.text(evidence, 4000)) if evidence else None,
            _figures(report, counts, moments[-1]),
            (tag("section", tag("h2", title), body, id=anchors[title]) for title, body in sections.items()),
        ),
    ]


def _figures(report: ReportData, counts: Counter[PageStatus], end: Moment) -> Html:
    def figure(label: str, count: int, tone: str = "dd") -> Html:
        return tag("div", tag("dt", label), tag(tone if count else "dd", f"{count:,}"))

    lost = [figure("Failed", counts["failed"], "dd.bad"), figure("Skipped", counts["skipped"])]
    return tag(
        "dl",
        figure("Pages", counts["handled"]) if counts else None,
        figure("Records", end.records),
        figure("Still queued", counts["queued"], "dd.warn") if counts["queued"] else None,
        lost if counts else None,
        figure("Handler errors", report.handler_errors, "dd.bad"),
        tag("div", tag("dt", "Time"), tag("dd", duration(end.seconds))),
    )


def _sections(
    state: State, report: ReportData, counts: Counter[PageStatus], moments: list[Moment], quoter: Quoter
) -> Iterator[tuple[str, Content]]:
    queries = ReportQueries(state.database)
    if warnings := _warnings(state, report, quoter):
        yield "Warnings", warnings
    if counts:
        resumes = state.timeline.processes - 1
        pauses = note(f"The run was resumed {counted(resumes, 'time')}. The pauses are left out.")
        yield "Progress", [charts(moments), pauses if resumes else None]
        yield "Statuses", _statuses(queries, counts)
        yield "Failures and skips", problems(state.frontier.counts_by_reason(), queries, quoter, report.why)
        if counts.total() > counts["skipped"]:
            yield "Site", [note("Skipped URLs are left out."), Tree(queries.site(), quoter).html()]
    held = state.repositories
    stored = [repository(name, size, held.encoded(name), quoter) for name, size in held.sizes().items()]
    yield "Records", stored or note("The script stores no records.")


def _warnings(state: State, report: ReportData, quoter: Quoter) -> list[Html]:
    items: list[Content] = [
        [
            ["The selector ", tag("code", quoter.text(selector)), f" never matched ({quoter.text(place)})."],
            note(quoter.text(hint)) if hint else None,
        ]
        for place, selector, hint in state.selectors.unmatched()
    ]
    items += [f"Note: {quoter.text(remark)}: {count:,}" for remark, count in state.notes.totals().items()]
    if (rest := len(items) - _MAX_WARNINGS) > 0:
        items[_MAX_WARNINGS:] = [f"… and {rest:,} more, which the closing summary lists."]
    excerpts = [tag("pre.error", quoter.text(excerpt, 4000)) for excerpt in report.excerpts]
    return [tag("ul.warnings", (tag("li", item) for item in items)), *excerpts] if items else excerpts


def _statuses(queries: ReportQueries, counts: Counter[PageStatus]) -> Content:
    rows = [
        (f"{status} {_PHRASES.get(status, '')}", count, "good" if status < 300 else "bad")
        for status, count in queries.statuses()
    ]
    rows += [
        ("Redirected", counts["redirected"], "quiet"),
        ("Failed with no status", queries.failed_without_status(), "bad"),
    ]
    total = sum(count for _, count, _ in rows)
    return bars([row for row in rows if row[1]], total) if total else note("No page was read.")
