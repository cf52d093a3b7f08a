"""The formats of files that scripts read and write."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec

from aro.values import Value, listed, parse_json, text, to_json


class Format(NamedTuple):
    read: Callable[[str, Path], Value]
    write: Callable[[Value], bytes]


def _read_lines(source: str, path: Path) -> list[Value]:
    lines = enumerate(source.split("\n"), 1)
    return [parse_json(line, f"line {number} of {path}") for number, line in lines if line.strip()]


_TEXT = Format(lambda source, path: source, lambda value: text(value).encode())
_LINES = Format(_read_lines, lambda value: b"".join(to_json(item) + b"\n" for item in listed(value)))
FORMATS = {
    "json": Format(
        lambda source, path: parse_json(source, str(path)), lambda value: msgspec.json.format(to_json(value))
    ),
    **dict.fromkeys(("jsonl", "ndjson"), _LINES),
    **dict.fromkeys(("txt", "text", "raw", "string"), _TEXT),
}


def format_of(path: Path, chosen: str | None) -> Format:
    return FORMATS.get((chosen or path.suffix[1:]).lower(), _TEXT)
