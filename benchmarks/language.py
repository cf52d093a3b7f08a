"""The interpreter itself: a loop, loading a long script, and repositories at two sizes."""

import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from statistics import median

from lark import Lark

import aro
from aro.app.load import load
from benchmarks.harness import BenchmarkError, Options, commands, report
from benchmarks.harness.timing import compare

PASSES = 300_000
SIZES = (100_000, 1_000_000)

LOOP = """(Loop: Benchmark takes <passes>) {
    Create the <total> with 0.
    for <i> from 0 to <passes> {
        Compute the <double> from <i> * 2.
        Compute the <rest> from <double> % 7.
        Update the <total> with <total> + <rest> when <rest> > 2.
    }
    Return an <OK: status> with <total>.
}"""
HANDLER = """(Read page %d: Page Handler) when <event: depth> < 9 {
    Parse the <book: record> from the <response> with { title: "h1", price: ".price | number" }.
    Compute the <size: length> from <book: title>.
    for each <n> in [1, 2, 3] where <n> > 1 {
        Log "${n}: ${<book: title>}" to the <console> when <size> * 2 > 10.
    }
    Store { title: <book: title>, size: <size> + 1 } into the <book-repository>.
    Follow the <Page> from the <response> with "a.next".
}

"""
STORE = """for <i> from 0 to <n> {
    Store { id: <i>, name: "Book ${i}", rank: <i> * 7919 % <n> } into the <a-repository>.
}"""
STEPS = {
    "Store": ("", []),
    "Store, then look up each id": (
        "for <i> from 0 to <n> { Retrieve the <one> from the <a-repository> where <id> is <i>. }",
        [],
    ),
    "Store, Retrieve and Sort": (
        'Retrieve the <all> from the <a-repository>. Sort the <sorted> from <all> by "rank".',
        [],
    ),
    "Store and export to CSV": ("", ["-o", "out.csv"]),
}


def run(options: Options) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder, repeats = Path(name), options.repeats or 5
        rows = [_loop(folder, repeats), _loading(folder, repeats)]
        pairs = report.table(["Job", "aro, seconds", "Baseline", "Seconds", "Ratio"], rows)
        return f"{pairs}\n\n{_repositories(folder)}"


def _plain_loop(passes: int) -> int:
    total = 0
    for i in range(passes):
        double = i * 2
        rest = double % 7
        if rest > 2:
            total = total + rest
    return total


def _loop(folder: Path, repeats: int) -> list[str]:
    (script := folder / "loop.aro").write_text(LOOP)
    with redirect_stderr(StringIO()):
        if aro.run(script, passes=PASSES).value != _plain_loop(PASSES):
            raise BenchmarkError("the two loops give different totals")
    ours, theirs = lambda: aro.run(script, passes=PASSES), lambda: _plain_loop(PASSES)
    return _row(f"{PASSES:,} passes of three statements", ours, "plain Python", theirs, repeats)


def _loading(folder: Path, repeats: int) -> list[str]:
    text = "(Go: Crawler takes <url>) { Crawl the <Page> from <url>. }\n" + "".join(
        HANDLER % n for n in range(500)
    )
    (script := folder / "long.aro").write_text(text)
    bare = Lark.open(
        str(commands.BENCHMARKS_FOLDER.parent / "grammar/aro.lark"), parser="lalr", start="script"
    )
    return _row(
        "Load and check 5,000 lines", lambda: load(script), "Lark's parse", lambda: bare.parse(text), repeats
    )


def _row(
    job: str, ours: Callable[[], object], peer: str, theirs: Callable[[], object], repeats: int
) -> list[str]:
    def timed(work: Callable[[], object]) -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    mine, other = map(median, zip(*[(timed(ours), timed(theirs)) for _ in range(repeats)], strict=True))
    return [job, f"{mine:.3f}", peer, f"{other:.3f}", f"{mine / other:.1f}"]


def _repositories(folder: Path) -> str:
    rows = []
    for name, (statements, flags) in STEPS.items():
        (script := folder / "records.aro").write_text(
            f"(Records: Benchmark takes <n>) {{ {STORE} {statements} }}"
        )
        runs = compare({str(n): commands.aro("run", script, "--n", n, *flags) for n in SIZES}, 1)
        small, large = (own[0] for own in runs.values())
        figures = (small.seconds, large.seconds, large.seconds / small.seconds)
        rows.append([name, *(f"{figure:.1f}" for figure in figures), f"{large.peak_bytes / 1e6:.0f}"])
    return report.table(
        ["Whole command", *(f"{n:,} records, seconds" for n in SIZES), "Ratio", "Peak MB"], rows
    )
