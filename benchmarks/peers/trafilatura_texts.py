"""Print the processor seconds that trafilatura's fast mode takes on the pages of a JSON Lines file."""

import json
import sys
import time
from pathlib import Path

import trafilatura

with Path(sys.argv[1]).open(encoding="utf-8") as lines:
    pages = [json.loads(line)["html"] for line in lines]
trafilatura.extract(pages[0], fast=True)
started = time.process_time()
characters = sum(len(trafilatura.extract(page, fast=True) or "") for page in pages)
print(time.process_time() - started, characters)
