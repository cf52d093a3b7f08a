"""A page or a feed from a file or stdin, and a command's result to a file."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from aro import urls
from aro.app.reading import saved_response
from aro.errors import UsageError, as_usage_error
from aro.files import atomic_write
from aro.files.formats import Format, format_of
from aro.files.formats.tables import Table
from aro.http.response import Response
from aro.settings import Settings


def is_file(source: str) -> bool:
    """Whether an argument names a file, even a missing one, and not a URL, even one without its scheme."""
    host = r"localhost|[\w-]+(\.(?!(x?html?|txt|xml|json|rss|atom)$)[\w-]+)+(:\d+)?(/|$)"
    return os.path.exists(source) or not ("://" in source or re.match(host, source))  # noqa: PTH110


def output_path(options: Mapping[str, Any]) -> Path | None:
    """Where -o says to write, checked before any work is done. `-` is stdout."""
    if options.get("o", "-") == "-":
        return None
    from aro.app.outputs import require_writable

    require_writable(path := Path(options["o"]))
    return path


def record_format(path: Path | None, options: Mapping[str, Any]) -> Format | None:
    """The format of data that the file's extension names, if it names one."""
    if path is None:
        return None
    from aro.app.outputs import added_formats

    with as_usage_error():
        chosen = format_of(path, None, added_formats(options.get("plugin", ())))
    return None if chosen.is_prose else chosen


def local_response(name: str, max_size: int, url: str = "", *, as_page: bool = False) -> Response:
    is_text = Path(name).suffix.lower() in (".txt", ".md", ".csv", ".json", ".jsonl", ".xml")
    file = None if name == "-" else Path(name)
    return saved_response(file, max_size, url, b"text/plain" if is_text and as_page else b"")


def save(text: str, path: Path) -> None:
    with atomic_write(path) as draft:
        draft.write_bytes(f"{text}\n".encode())


def save_records(table: Table, path: Path, chosen: Format) -> None:
    from aro.store.export import save_tables

    save_tables([table], path, chosen)


def saved_page(source: str, options: Mapping[str, Any]) -> Response:
    settings = Settings().updated({name: options[name] for name in options.keys() - {"exclude"}})
    base = urls.resolve(options["base"]) if "base" in options else ""
    if settings.renders or settings.iframes:
        raise UsageError("frames and rendering need a URL, not a file")
    if base is None:
        raise UsageError("--base needs a whole URL", "Write it from https:// on.")
    response = local_response(source, settings.max_size, base, as_page=True)
    if settings.javascript:
        from aro.render.inline_frames import SCRIPT_FAILED
        from aro.render.scripts import run_scripts

        html, failed = run_scripts(response.text, base or None, settings.wait)
        response.rewrite(html)
        response.remarks += [SCRIPT_FAILED] * failed
    return response
