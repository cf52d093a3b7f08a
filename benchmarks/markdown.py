"""Convert each page of two manuals to Markdown, against html-to-markdown.

Both commands read the HTML of the same main elements from one file, and write JSON Lines.
"""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from aro.html.content import main_element
from aro.html.document import Document
from benchmarks.harness import Options, manuals, report
from benchmarks.harness.commands import OUTPUT, aro, peer
from benchmarks.harness.timing import compare, records

SCRIPT = """
(Convert: Benchmark takes <pages>) {
    Read the <rows> from <pages>.
    for each <row> in <rows> {
        Parse the <main: markdown> from the <row: html>.
        Create the <record> with { name: <row: name>, markdown: <main: markdown> }.
        Store the <record> into the <page-repository>.
    }
}
"""


def run(options: Options) -> str:
    return "\n\n".join(f"### {package}\n\n{_compare(package, options)}" for package in manuals.FOLDERS)


def _compare(package: str, options: Options) -> str:
    with tempfile.TemporaryDirectory() as folder:
        script, pages = Path(folder, "convert.aro"), Path(folder, "pages.jsonl")
        script.write_text(SCRIPT)
        pages.write_text("".join(json.dumps(page) + "\n" for page in _pages(manuals.folder(package))))
        commands = {
            "aro": aro("run", script, "--pages", pages, "-o", OUTPUT),
            "html-to-markdown": peer(options, "html_to_markdown_pages.py", pages, OUTPUT),
        }
        return report.timings(compare(commands, options.repeats or 5, _converted))


def _pages(manual: Path) -> Iterator[dict[str, str | None]]:
    for path in sorted(manual.rglob("*.html")):
        main = main_element(Document(path.read_text(encoding="utf-8")).root)
        yield {"name": str(path.relative_to(manual)), "html": main.html}


def _converted(folder: Path) -> Iterator[str]:
    return (record["name"] for record in records(folder) if record["markdown"])
