"""The progress line, the closing summary and the preview of records."""

import shutil
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from aro.app.outputs import Outputs
from aro.errors import counted, printable, shorten
from aro.files.formats.cells import as_row, cell, columns_of
from aro.runtime.console import Console
from aro.secrets import Secrets
from aro.store.frontier import PageStatus
from aro.store.info import Verdict
from aro.store.state import State
from aro.values import Value

_PREVIEW_ROWS = 5
_REASONS_SHOWN = 12
_HEADINGS: dict[PageStatus, str] = {"skipped": "Skipped", "failed": "Failed", "raised": "Handler errors"}


class Progress:
    """One line on a terminal. Counting takes longer as a crawl grows, so it is done less often then."""

    def __init__(self, state: State, console: Console) -> None:
        self._state = state
        self._console = console
        self._started = self._due = time.monotonic()

    def __call__(self) -> None:
        if (now := time.monotonic()) < self._due:
            return
        by_status = self._state.frontier.counts()
        parts = [
            counted(by_status["handled"], "page"),
            f"{by_status['queued']:,} queued",
            counted(sum(self._state.repositories.sizes().values()), "record"),
            f"{by_status['failed'] + by_status['raised']:,} failed",
            f"{now - self._started:.0f} s",
        ]
        self._console.status(shorten(" · ".join(parts), shutil.get_terminal_size().columns - 1))
        self._due = now + 50 * (time.monotonic() - now)


def headline(state: State, seconds: float, evidence: str, next_step: str) -> str:
    by_status, verdict = state.frontier.counts(), state.info.verdict
    figures = [counted(by_status["handled"], "page")] if by_status else []
    figures.append(counted(sum(state.repositories.sizes().values()), "record"))
    figures += [f"{by_status['queued']:,} still queued"] if by_status["queued"] else []
    when = "after" if verdict is Verdict.STOPPED else "in"
    head = f"{verdict.title()} {when} {seconds:.1f} s: {', '.join(figures)}."
    return " ".join(filter(None, [head, evidence, next_step]))


def summary(state: State, seconds: float, next_step: str) -> Iterator[str]:
    counts_by_reason = state.frontier.counts_by_reason()
    by_status: Counter[PageStatus] = Counter()
    for page_status, _, count, _ in counts_by_reason:
        by_status[page_status] += count
    sizes = state.repositories.sizes()
    if counts_by_reason or sizes or state.info.verdict is not Verdict.COMPLETE:
        yield headline(state, seconds, state.info.evidence, next_step)
    for page_status, heading in _HEADINGS.items():
        if rows := [row for row in counts_by_reason if row[0] == page_status]:
            yield f"{heading}: {by_status[page_status]:,}"
            for _, reason, count, url in rows[:_REASONS_SHOWN]:
                yield f"  {count:>6,}  {reason}: {shorten(url, 100)}{', …' * (count > 1)}"
    yield from state.info.plan
    for note, count in state.notes.totals().items():
        yield f"Note: {note}: {count:,}"
    for place, selector, hint in state.selectors.unmatched():
        yield f'Warning: the selector "{selector}" never matched ({place})'
        if hint:
            yield f"  {hint}"
    for name, size in sizes.items():
        if not size:
            yield f"Warning: <{name}> is empty"


def delivery(state: State, outputs: Outputs, command: str, secrets: Secrets) -> Iterator[str]:
    """Where the records went; or, if nowhere, a preview of them and how to export them."""
    sizes = state.repositories.sizes()
    for path, names in outputs.files.items():
        yield f"Wrote {counted(sum(sizes[name] for name in names), 'record')} to {path}."
    if outputs.files or outputs.streamed or not any(sizes.values()):
        return
    for name, size in sizes.items():
        if size:
            yield f"\n<{name}>: {counted(size, 'record')}"
            first = islice(state.repositories.scan(name), _PREVIEW_ROWS)
            yield from table([as_row(secrets.masked(record)) for _, record in first])
            if size > _PREVIEW_ROWS:
                yield f"  … and {size - _PREVIEW_ROWS:,} more"
    file = "records.csv" if len(sizes) == 1 else "records.sqlite"
    yield f"\nTo save them: {command} -o {file}   (or add -o to the run)"


def table(rows: list[dict[str, Value]], *, fit: bool = True) -> Iterator[str]:
    """If `fit`, cells are cut so that a row fits the terminal."""
    from rich.cells import cell_len, set_cell_size

    room = shutil.get_terminal_size((120, 24)).columns - 2 if fit else 2000
    columns = columns_of(rows)[: max(1, room // 10)]
    lines = [columns, *([cell(row.get(column)) for column in columns] for row in rows)]
    lines = [[printable(" ".join(text[:room].split())) for text in line] for line in lines]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    while sum(widths) + 2 * len(widths) > max(room, 12):
        widths[widths.index(max(widths))] -= 1
    lines.insert(1, ["─" * width for width in widths])
    for line in lines:
        cells = (
            set_cell_size(text, width - 1) + "…" if cell_len(text) > width else set_cell_size(text, width)
            for text, width in zip(line, widths, strict=True)
        )
        yield "  " + "  ".join(cells).rstrip()
