"""Print one page of the Python manual as Markdown, in a new process each time."""

from pathlib import Path

from benchmarks.harness import Options, manuals, network, report, words
from benchmarks.harness.commands import aro, trafilatura
from benchmarks.harness.timing import PRINTED, compare

PAGE = "tutorial/classes.html"


def run(options: Options) -> str:
    with network.serve(manuals.folder(manuals.PYTHON)) as url:
        commands = {
            "`aro fetch --main-content`": aro("fetch", url + PAGE, "--main-content"),
            "`aro fetch`": aro("fetch", url + PAGE),
            "trafilatura": trafilatura(options, "-u", url + PAGE),
        }
        runs = compare(commands, options.repeats or 20, read=_printed)
    return f"{report.timings(runs)} {words.agreement(runs, at_least=0.9)}"


def _printed(folder: Path) -> list[words.Page]:
    return [words.Page(PAGE, (folder / PRINTED).read_text(encoding="utf-8"))]
