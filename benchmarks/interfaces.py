"""The same job as a script, a subcommand, a call from Python and an MCP tool, each in a new process.

Times are CPU seconds, children included. "Python" is a whole program, and "Python call" leaves out the
garbage collection at its exit, as the command does. The MCP times include starting the server, which an
assistant does once, and reading every part of the result.
"""

import json
import re
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.harness import Options, manuals, network, report
from benchmarks.harness.commands import Command, aro
from benchmarks.harness.timing import PRINTED, compare
from benchmarks.language import HANDLER

INTERFACES = ("Script", "Subcommand", "Python", "Python call", "MCP")
FROM_PYTHON = """
import aro, json, sys
if value := aro.run(sys.argv[1]).value:
    print(json.dumps(value, ensure_ascii=False, separators=",:"))
"""
STREAMED = """
import aro, json, sys
for record in aro.stream(sys.argv[1]):
    sys.stdout.write(json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\\n")
"""
EXPORTED = "import aro, sys; aro.run(sys.argv[1], o=sys.argv[2])"
QUICK_EXIT = "\nimport gc; gc.freeze()"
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
ALLOW_POST = "error_page 405 =200 $uri;"
SHOP_FIELDS = {
    "name": "./h2",
    "price": ".price | price",
    "day": "time | date",
    "sku": r"p:contains('SKU') | find /\d+/",
}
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
    tool: str | None
    arguments: dict[str, object]
    compared: str = r".+"  # a pattern for the parts of the output that must be equal
    output: str | None = None  # for -o


def run(options: Options) -> str:
    rows = []
    with tempfile.TemporaryDirectory() as folder, network.serve(site := Path(folder), ALLOW_POST) as url:
        (site / "manual").symlink_to(manuals.folder(manuals.PYTHON))
        script = site / "script.aro"
        for label, size in list(SIZES.items())[: options.size(2, quick=1)]:
            _write_lists(site, url, size.entries)
            _write_shop(site, size.entries // 4)
            _write_shop(site, max(5, size.entries // 50), "short.html")
            for job in chain(_reading_jobs(url, size, script), _scraping_jobs(url, size)):
                script.write_text(job.script)
                runs = compare(_commands(job, script), options.repeats or 5, partial(_parts, job.compared))
                times = {name: median(run.cpu_seconds for run in own) for name, own in runs.items()}
                ratios = (
                    f"{times[name] / times['Script']:.2f}" if name in times else "" for name in INTERFACES[1:]
                )
                rows.append([f"{job.name}, {label}", f"{times['Script']:.3f}", *ratios])
    table = report.table(["Job", "Script, CPU seconds", *INTERFACES[1:]], rows)
    return (
        f"{table}\n\nTimes as ratios to the script's. Outputs were equal; a crawl's are compared by headings."
    )


def _reading_jobs(site: str, size: Size, script: Path) -> Iterator[Job]:
    page, start = f"{site}manual/{size.page}", f"{site}manual/{size.folder}index.html"
    feed, sitemap = f"{site}feed.xml", f"{site}sitemap.xml"

    whole = _reading(page, SHOW_ARTICLE.replace("article", "markdown"))
    yield Job("Markdown", whole, ["fetch", page], "fetch", {"url": page, "main_content": False})
    main = _reading(page, SHOW_ARTICLE)
    yield Job("Main content", main, ["fetch", page, "--main-content"], "fetch", {"url": page})
    spec = {"each": "a[href]", "fields": FIELDS}
    records = _returning(page, "records", f"with {json.dumps(spec)}")
    yield Job("Records", records, None, "extract", {"url": page, **spec}, r"\{.*?\}")
    yield Job(
        "Feed", _returning(feed, "feed"), ["feed", feed, "--json"], "feed", {"url": feed, "format": "json"}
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


def _scraping_jobs(site: str, size: Size) -> Iterator[Job]:
    shop, objects = f"{site}shop.html", r"\{.*?\}"
    spec = {"each": "//li", "fields": SHOP_FIELDS}
    records = _returning(shop, "records", f"with {json.dumps(spec)}")
    yield Job("XPath, prices and dates", records, None, "extract", {"url": shop, **spec}, objects)
    yield Job("Structured data", _returning(shop, "structured", 'with "Product"'), None, None, {}, objects)
    yield Job("Script data", _returning(shop, "js", 'with "window.store"'), None, None, {}, objects)
    yield Job("Product", _returning(shop, "product"), None, None, {}, objects)
    posts = f"""(Search: Job) {{ Crawl the <Page> from "{site}search.json" with {{ body: {{ page: 0 }} }}. }}
        (Keep: Page Handler) {{
            Store the <response: items> into the <item-repository>.
            when <event: depth> == 0 {{
                for <page> from 1 to {size.entries // 20} {{
                    Follow the <Page> from "{site}search.json" with {{ body: {{ page: <page> }} }}.
                }}
            }}
        }}"""
    yield Job("Queued POSTs, streamed", posts, None, None, {}, objects, "-")
    for ending in ("csv", "parquet", "xlsx"):
        yield Job(f"Queued POSTs to {ending}", posts, None, None, {}, r"[\d,]+ records?", f"out.{ending}")
    short = f"{site}short.html"
    scrolled = f"""(Read: Job) {{
        Request the <response> from "{short}" with {{ steps: [{{ scroll: "end" }}] }}.
        {SHOW_ARTICLE.replace("article", "markdown")}
    }}"""
    arguments = {"url": short, "main_content": False, "scroll": True}
    yield Job("Browser steps", scrolled, ["fetch", short, "--scroll"], "fetch", arguments, r"Lamp \d+")


def _reading(url: str, statements: str) -> str:
    return f'(Read: Job) {{ Request the <response> from "{url}". {statements} }}'


def _returning(url: str, qualifier: str, clause: str = "") -> str:
    parse = f"Parse the <found: {qualifier}> from <response> {clause}."
    return _reading(url, f"{parse} Return an <OK: status> with <found>.")


def _commands(job: Job, script: Path) -> dict[str, Command]:
    server = aro("mcp", "--allow-private")
    program = {None: FROM_PYTHON, "-": STREAMED}.get(job.output, EXPORTED)
    output = ["-o", job.output] if job.output else []
    commands = (
        aro("run", script, *output),
        job.subcommand and aro(*job.subcommand),
        *([sys.executable, "-c", program + end, str(script), *output[1:]] for end in ("", QUICK_EXIT)),
        job.tool and [sys.executable, "-S", "-c", OVER_MCP, job.tool, json.dumps(job.arguments), *server],
    )
    return {name: command for name, command in zip(INTERFACES, commands, strict=True) if command}


def _write_lists(site: Path, url: str, count: int) -> None:
    links = [f"{url}news/{number}.html" for number in range(count)]
    rest = "<pubDate>5 Mar 2024 09:00 GMT</pubDate><description>A &lt;b>spring&lt;/b> tide.</description>"
    items = "".join(f"<item><title>Tides</title><link>{link}</link>{rest}</item>" for link in links)
    (site / "feed.xml").write_text(f"<rss><channel><title>News</title>{items}</channel></rss>")
    pages = "".join(f"<url><loc>{link}</loc></url>" for link in links)
    (site / "sitemap.xml").write_text(f"<urlset>{pages}</urlset>")
    found = [{"name": f"Lamp {number}", "sku": number} for number in range(min(count, 100))]
    (site / "search.json").write_text(json.dumps({"items": found}))


def _write_shop(site: Path, count: int, name: str = "shop.html") -> None:
    items = [{"@type": "Product", "name": f"Lamp {number}", "sku": number} for number in range(count)]
    cards = "".join(
        f"<li><h2>Lamp {number}</h2><p>SKU {number}</p><b class=price>Now €1.{number % 900 + 100},50</b>"
        f"<time>{number % 28 + 1}. März {1900 + number % 120}</time></li>"
        for number in range(count)
    )
    data = json.dumps(items)
    scripts = f'<script type="application/ld+json">{data}</script><script>window.store = {data}</script>'
    page = f"<html lang=de><meta charset=utf-8><h1>Lamp 0</h1><ul>{cards}</ul>{scripts}"
    (site / name).write_text(page, encoding="utf-8")


def _parts(pattern: str, folder: Path) -> set[str]:
    """A repeat counts once, since `fetch` leaves out repeated paragraphs and `markdown` does not."""
    return set(re.findall(pattern, (folder / PRINTED).read_text(encoding="utf-8")))
