"""Convert each line's `html` with html-to-markdown, with all that is optional switched off."""

import json
import sys
from pathlib import Path

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert

OPTIONS = ConversionOptions(
    extract_metadata=False, compact_tables=True, preprocessing=PreprocessingOptions(enabled=False)
)

source, target = map(Path, sys.argv[1:])
with source.open(encoding="utf-8") as pages, target.open("w", encoding="utf-8") as output:
    for page in map(json.loads, pages):
        record = {"name": page["name"], "markdown": convert(page["html"], OPTIONS).content}
        output.write(json.dumps(record) + "\n")
