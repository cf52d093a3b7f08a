"""A page or a feed from a file or stdin, and a command's result to a file."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from aro.app.outputs import require_writable
from aro.diagnostics import AroError
from aro.files import explained, replacing
from aro.net.response import Response


def is_file(source: str) -> bool:
    """Whether an argument names a file, even a missing one, and not a URL, even one without its scheme."""
    host = r"localhost|[\w-]+(\.(?!(x?html?|txt|xml|json|rss|atom)$)[\w-]+)+(:\d+)?(/|$)"
    return os.path.exists(source) or not ("://" in source or re.match(host, source))  # noqa: PTH110


def output_path(options: Mapping[str, Any]) -> Path | None:
    """Where -o says to write, checked before any work is done. `-` is stdout."""
    if options.get("o", "-") == "-":
        return None
    require_writable(path := Path(options["o"]))
    return path


def local_response(name: str, max_size: int, url: str = "", *, as_page: bool = False) -> Response:
    is_text = Path(name).suffix.lower() in (".txt", ".md", ".csv", ".json", ".jsonl", ".xml")
    response = Response(url, 200, [(b"content-type", b"text/plain")] if is_text and as_page else [])
    with explained("read", name), sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
        response.content = file.read(max_size + 1)
    if len(response.content) > max_size:
        raise AroError(f"{name} is larger than {max_size:,} bytes", "Allow more with --max-size.")
    return response


def save(text: str, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(f"{text}\n".encode())
