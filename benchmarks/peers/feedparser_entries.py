"""Print the seconds that feedparser takes over a folder of feeds, and their entries, as JSON."""

import gc
import json
import sys
import time
from io import BytesIO
from pathlib import Path

import feedparser

if __name__ == "__main__":
    sources = [path.read_bytes() for path in sorted(Path(sys.argv[1]).iterdir())]
    gc.freeze()
    started = time.process_time()
    feeds = [
        feedparser.parse(BytesIO(source), sanitize_html=False, resolve_relative_uris=False)
        for source in sources
    ]
    seconds = time.process_time() - started
    entries = [
        [
            entry.title,
            entry.link,
            entry.id,
            time.strftime("%Y-%m-%dT%H:%M:%SZ", entry.published_parsed),
            entry.author,
        ]
        for feed in feeds
        for entry in feed.entries
    ]
    print(json.dumps([seconds, entries]))
