"""Read RSS and Atom feeds made from the PostgreSQL manual, against feedparser with its sanitiser and link
resolver off. Only the reading is timed.
"""

import gc
import json
import subprocess
import tempfile
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from html import escape
from pathlib import Path
from statistics import median

from aro.extract.feeds import read_feed
from aro.html.document import Document
from benchmarks.harness import BenchmarkError, Options, manuals, report
from benchmarks.harness.commands import peer

ENTRIES_PER_FEED = 25
SITE = "https://example.com/"
RSS = (
    '<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>Manual</title>{}'
    "</channel></rss>",
    "<item><title>{title}</title><link>{link}</link><guid>{link}</guid><pubDate>{rfc822}</pubDate>"
    "<dc:creator>Editors</dc:creator><category>manual</category><description>{html}</description></item>",
)
ATOM = (
    '<feed xmlns="http://www.w3.org/2005/Atom"><title>Manual</title>{}</feed>',
    '<entry><title>{title}</title><link href="{link}"/><id>{link}</id><published>{iso}</published>'
    '<author><name>Editors</name></author><category term="manual"/><summary type="html">{html}</summary>'
    "</entry>",
)


def run(options: Options) -> str:
    entries, rows = _entries(), []
    for name, (feed, entry) in {"RSS": RSS, "Atom": ATOM}.items():
        with tempfile.TemporaryDirectory() as folder:
            for start in range(0, len(entries), ENTRIES_PER_FEED):
                items = "\n".join(entry.format(**one) for one in entries[start : start + ENTRIES_PER_FEED])
                Path(folder, f"{start:05}.xml").write_text(feed.format(items), encoding="utf-8")
            ours, theirs = _compare(Path(folder), options)
        rows.append([name, f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.1f}"])
    table = report.table(["Format", "aro, seconds", "feedparser, seconds", "Times as fast"], rows)
    return f"{table}\n\nBoth gave the same title, link, id, date and author for {len(entries):,} entries."


def _entries() -> list[dict[str, str]]:
    """One for each page, with its first two paragraphs as they are, relative links included."""
    entries = []
    for number, path in enumerate(sorted(manuals.folder(manuals.POSTGRESQL).glob("*.html"))):
        page = Document(path.read_text(encoding="utf-8"))
        date = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(minutes=431 * number)
        entries.append(
            {
                "title": escape(page.title),
                "link": SITE + path.name,
                "rfc822": format_datetime(date),
                "iso": date.isoformat(),
                "html": escape("".join(paragraph.html or "" for paragraph in page.root.css("p")[:2])),
            }
        )
    return entries


def _compare(folder: Path, options: Options) -> tuple[float, float]:
    sources = [path.read_bytes() for path in sorted(folder.iterdir())]
    ours, theirs = [], []
    for _ in range(options.repeats or 5):
        gc.freeze()  # as the command does
        started = time.process_time()
        feeds = [read_feed(source, SITE) for source in sources]
        ours.append(time.process_time() - started)
        done = subprocess.run(peer(options, "feedparser_entries.py", folder), capture_output=True, text=True)
        if done.returncode:
            raise BenchmarkError(f"feedparser did not exit with 0:\n{done.stderr[-2000:]}")
        seconds, expected = json.loads(done.stdout)
        theirs.append(seconds)
        names = ("title", "link", "id", "published", "author")
        if expected != [[entry[name] for name in names] for feed in feeds for entry in feed["entries"]]:
            raise BenchmarkError("aro and feedparser read different entries")
    return median(ours), median(theirs)
