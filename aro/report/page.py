"""The report's sections, and the document round them."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from hashlib import sha256
from http import HTTPStatus
from pathlib import Path

from msgspec import Struct

from aro import __version__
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
    """What the state does not know of its run."""

    script: str
    why: str  # the command that explains a URL
    handler_errors: int = 0
    excerpts: tuple[str, ...] = ()  # the first handler errors, with their source lines
    error: str | None = None  # the one that ended the run


def write_report(path: Path, state: State, story: ReportData, secrets: Secrets) -> None:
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
        tag("head", head, tag("title", quoter.text(story.script), " · aro"), tag("style", Html(style))),
        tag("body", _body(state, story, quoter), tag("script", Html(script))),
        lang="en",
    )
    with atomic_write(path) as draft:
        draft.write_text(f"<!doctype html>\n{document}\n", "utf-8", "backslashreplace")


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _body(state: State, story: ReportData, quoter: Quoter) -> Content:
    fates, moments = state.frontier.counts(), state.timeline.moments()
    sections = {
        title: Html(rendered(body)) for title, body in _sections(state, story, fates, moments, quoter)
    }
    anchors = {title: title.split()[0].lower() for title in sections}
    verdict = tag(f"small.{_TONES.get(state.info.verdict, 'bad')}", state.info.verdict.title())
    evidence = story.error or state.info.evidence
    written = f"Report by aro {__version__}, {datetime.now().astimezone():%Y-%m-%d %H:%M %Z}"
    return [
        tag("header", tag("h1", quoter.text(story.script), verdict), note(written)),
        tag("nav", (tag("a", title, href=f"#{anchor}") for title, anchor in anchors.items())),
        tag(
            "main",
            tag("pre.error", quoter.text(evidence, 4000)) if evidence else None,
            _figures(story, fates, moments[-1]),
            (tag("section", tag("h2", title), body, id=anchors[title]) for title, body in sections.items()),
        ),
    ]


def _figures(story: ReportData, fates: Counter[PageStatus], end: Moment) -> Html:
    def figure(label: str, count: int, tone: str = "dd") -> Html:
        return tag("div", tag("dt", label), tag(tone if count else "dd", f"{count:,}"))

    lost = [figure("Failed", fates["failed"], "dd.bad"), figure("Skipped", fates["skipped"])]
    return tag(
        "dl",
        figure("Pages", fates["handled"]) if fates else None,
        figure("Records", end.records),
        figure("Still queued", fates["queued"], "dd.warn") if fates["queued"] else None,
        lost if fates else None,
        figure("Handler errors", story.handler_errors, "dd.bad"),
        tag("div", tag("dt", "Time"), tag("dd", duration(end.seconds))),
    )


def _sections(
    state: State, story: ReportData, fates: Counter[PageStatus], moments: list[Moment], quoter: Quoter
) -> Iterator[tuple[str, Content]]:
    survey = ReportQueries(state.database)
    if warnings := _warnings(state, story, quoter):
        yield "Warnings", warnings
    if fates:
        sittings = state.timeline.sittings
        pauses = note(f"The run took {sittings} sittings. The time between them is left out.")
        yield "Progress", [charts(moments), pauses if sittings > 1 else None]
        yield "Statuses", _statuses(survey, fates)
        yield "Failures and skips", problems(state.frontier.counts_by_reason(), survey, quoter, story.why)
        if fates.total() > fates["skipped"]:
            yield "Site", [note("Skipped URLs are left out."), Tree(survey.site(), quoter).html()]
    held = state.repositories
    stored = [repository(name, size, held.encoded(name), quoter) for name, size in held.sizes().items()]
    yield "Records", stored or note("The script stores no records.")


def _warnings(state: State, story: ReportData, quoter: Quoter) -> list[Html]:
    items: list[Content] = [
        [
            ["The selector ", tag("code", quoter.text(selector)), f" never matched ({quoter.text(place)})."],
            note(quoter.text(hint)) if hint else None,
        ]
        for place, selector, hint in state.selectors.unmatched()
    ]
    items += [f"Note: {quoter.text(remark)}: {count:,}" for remark, count in state.notes().items()]
    if (rest := len(items) - _MAX_WARNINGS) > 0:
        items[_MAX_WARNINGS:] = [f"… and {rest:,} more, which the closing summary lists."]
    excerpts = [tag("pre.error", quoter.text(excerpt, 4000)) for excerpt in story.excerpts]
    return [tag("ul.warnings", (tag("li", item) for item in items)), *excerpts] if items else excerpts


def _statuses(survey: ReportQueries, fates: Counter[PageStatus]) -> Content:
    rows = [
        (f"{status} {_PHRASES.get(status, '')}", count, "good" if status < 300 else "bad")
        for status, count in survey.statuses()
    ]
    rows += [
        ("Redirected", fates["redirected"], "quiet"),
        ("Failed with no status", survey.failed_without_status(), "bad"),
    ]
    total = sum(count for _, count, _ in rows)
    return bars([row for row in rows if row[1]], total) if total else note("No page was read.")
