"""Print the seconds that parsel takes to read XPath fields from some pages, and their values, as JSON."""

import gc
import json
import sys
import time
from pathlib import Path

from parsel import Selector

if __name__ == "__main__":
    folder, pattern, *fields = sys.argv[1:]
    sources = [path.read_bytes() for path in sorted(Path(folder).glob(pattern))]
    gc.freeze()
    started = time.process_time()
    pages = (Selector(body=source, encoding="utf-8", type="html") for source in sources)
    records = [[page.xpath(field).get() for field in fields] for page in pages]
    print(json.dumps([time.process_time() - started, records]))
