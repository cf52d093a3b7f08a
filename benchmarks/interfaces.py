"""The same job as a script, a subcommand, a call from Python and an MCP tool, each in a new process.

The MCP times include starting the server, which an assistant does once, and reading every part of the result.
"""

import json
import re
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.harness import Options, manuals, network, report
from benchmarks.harness.commands import Command, aro
from benchmarks.harness.timing import PRINTED, compare
from benchmarks.language import HANDLER

INTERFACES = ("Script", "Subcommand", "Python", "MCP")
FROM_PYTHON = """
import aro, json, sys
if value := aro.run(sys.argv[1]).value:
    print(json.dumps(value, ensure_ascii=False, separators=",:"))
"""
# The SDK's client takes as long to import as the server does.
OVER_MCP = r"""
import json, re, subprocess, sys
tool, arguments, *command = sys.argv[1:]
with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
    def send(method, **message):
        print(json.dumps({"jsonrpc": "2.0", "method": method, **message}), file=server.stdin, flush=True)
        return "id" in message and json.loads(server.stdout.readline())["result"]
    client = {"name": "benchmark", "version": "1"}
    send("initialize", id=-1, params=dict(protocolVersion="2025-06-18", capabilities={}, clientInfo=client))
    send("notifications/initialized")
    rest = [0]
    while rest:
        call = {"name": tool, "arguments": {**json.loads(arguments), "start": int(rest[0])}}
        text = send("tools/call", id=int(rest[0]), params=call)["content"][0]["text"]
        part, *rest = re.split(r"\n\[.* start=(\d+)\]$", text)
        print(part, end="")
"""
FIELDS = {"text": ":scope", "url": "@href | url"}
SHOW_ARTICLE = "Parse the <found: article> from <response>. Log <found: markdown> to the <console>."


class Size(NamedTuple):
    page: str
    folder: str
    entries: int
    handlers: int


SIZES = {
    "small": Size("tutorial/appetite.html", "faq/", entries=20, handlers=1),
    "large": Size("library/stdtypes.html", "c-api/", entries=20_000, handlers=200),
}


class Job(NamedTuple):
    name: str
    script: str
    subcommand: list[object] | None
    tool: str
    arguments: dict[str, object]
    compared: str = r".+"  # a pattern for the parts of the output that must be equal


def run(options: Options) -> str:
    rows = []
    with tempfile.TemporaryDirectory() as folder, network.serve(site := Path(folder)) as url:
        (site / "manual").symlink_to(manuals.folder(manuals.PYTHON))
        script = site / "script.aro"
        for label, size in list(SIZES.items())[: options.size(2, quick=1)]:
            _write_lists(site, url, size.entries)
            for job in _jobs(url, size, script):
                script.write_text(job.script)
                runs = compare(_commands(job, script), options.repeats or 5, partial(_parts, job.compared))
                times = {name: median(run.seconds for run in own) for name, own in runs.items()}
                ratios = (
                    f"{times[name] / times['Script']:.2f}" if name in times else "" for name in INTERFACES[1:]
                )
                rows.append([f"{job.name}, {label}", f"{times['Script']:.3f}", *ratios])
    table = report.table(["Job", "Script, seconds", *INTERFACES[1:]], rows)
    return (
        f"{table}\n\nTimes as ratios to the script's. Outputs were equal; a crawl's are compared by headings."
    )


def _jobs(site: str, size: Size, script: Path) -> Iterator[Job]:
    page, start = f"{site}manual/{size.page}", f"{site}manual/{size.folder}index.html"
    feed, sitemap = f"{site}feed.xml", f"{site}sitemap.xml"

    def reading(url: str, statements: str) -> str:
        return f'(Read: Job) {{ Request the <response> from "{url}". {statements} }}'

    def returning(url: str, qualifier: str, clause: str = "") -> str:
        parse = f"Parse the <found: {qualifier}> from <response> {clause}."
        return reading(url, f"{parse} Return an <OK: status> with <found>.")

    whole = reading(page, SHOW_ARTICLE.replace("article", "markdown"))
    yield Job("Markdown", whole, ["fetch", page], "fetch", {"url": page, "main_content": False})
    main = reading(page, SHOW_ARTICLE)
    yield Job("Main content", main, ["fetch", page, "--main-content"], "fetch", {"url": page})
    spec = {"each": "a[href]", "fields": FIELDS}
    records = returning(page, "records", f"with {json.dumps(spec)}")
    yield Job("Records", records, None, "extract", {"url": page, **spec}, r"\{.*?\}")
    yield Job(
        "Feed", returning(feed, "feed"), ["feed", feed, "--json"], "feed", {"url": feed, "format": "json"}
    )
    listing = f"""(List: Job) {{
        Discover the <pages> from "{sitemap}".
        for each <page> in <pages> {{ Log <page: url> to the <console>. }}
    }}"""
    yield Job("Sitemap", listing, ["sitemap", sitemap], "sitemap", {"url": sitemap})
    crawl = f"""(Read: Job) {{ Crawl the <Page> from "{start}" with {{ scope: "path" }}. }}
        (Show: Page Handler) {{ {SHOW_ARTICLE} Follow the <Page> from the <response>. }}"""
    subcommand: list[object] = ["fetch", start, "--main-content", "--scope", "path"]
    arguments = {"url": start, "scope": "path", "max_pages": 200}
    yield Job("Crawl", crawl, subcommand, "crawl", arguments, r"(?m)^#+ .+")
    idle = "(Rest: Job) { }\n(Idle: Rare Handler) { }\n" + "".join(
        HANDLER % number for number in range(size.handlers)
    )
    yield Job("Check", idle, ["check", script], "check", {"script": idle}, r"warning: .+")


def _commands(job: Job, script: Path) -> dict[str, Command]:
    server = aro("mcp", "--allow-private")
    commands = (
        aro("run", script),
        job.subcommand and aro(*job.subcommand),
        [sys.executable, "-c", FROM_PYTHON, str(script)],
        [sys.executable, "-S", "-c", OVER_MCP, job.tool, json.dumps(job.arguments), *server],
    )
    return {name: command for name, command in zip(INTERFACES, commands, strict=True) if command}


def _write_lists(site: Path, url: str, count: int) -> None:
    links = [f"{url}news/{number}.html" for number in range(count)]
    rest = "<pubDate>5 Mar 2024 09:00 GMT</pubDate><description>A &lt;b>spring&lt;/b> tide.</description>"
    items = "".join(f"<item><title>Tides</title><link>{link}</link>{rest}</item>" for link in links)
    (site / "feed.xml").write_text(f"<rss><channel><title>News</title>{items}</channel></rss>")
    pages = "".join(f"<url><loc>{link}</loc></url>" for link in links)
    (site / "sitemap.xml").write_text(f"<urlset>{pages}</urlset>")


def _parts(pattern: str, folder: Path) -> set[str]:
    """A repeat counts once, since `fetch` leaves out repeated paragraphs and `markdown` does not."""
    return set(re.findall(pattern, (folder / PRINTED).read_text(encoding="utf-8")))
