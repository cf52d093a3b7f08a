"""JSON and JSON Lines."""

from pathlib import Path
from typing import TextIO

import msgspec

from aro.errors import AroError
from aro.files.formats import Format, Layout, Place
from aro.files.formats.tables import Table
from aro.files.rows import BATCH_SIZE, Rows
from aro.values import Value, from_json, json_text, listed, parse_json


def _read(source: str, place: Place, layout: Layout) -> Value:
    return parse_json(source, str(place))


def _read_lines(source: str, place: Place, layout: Layout) -> list[Value]:
    return _decode_lines(source.split("\n"), 1, place)


def _scan_lines(file: TextIO, place: Place, layout: Layout) -> Rows:
    rows, first = Rows(), 1
    while lines := file.readlines(BATCH_SIZE):
        rows.add(_decode_lines(lines, first, place))
        first += len(lines)
    return rows


def _decode_lines(lines: list[str], first: int, place: Place) -> list[Value]:
    try:
        return [from_json(line) for line in lines if line.strip()]
    except msgspec.DecodeError:  # again, slowly, to allow small errors or name the line
        if first == 1 and lines[0].strip() == "[":
            hint = "End its name in .json, or read it as <name: json>."
            raise AroError(f"{place} is one JSON list, not JSON Lines", hint) from None
        numbered = enumerate((line.removesuffix("\n") for line in lines), first)
        return [parse_json(line, f"line {number} of {place}") for number, line in numbered if line.strip()]


def _save(tables: list[Table], path: Path, layout: Layout) -> None:
    with path.open("wb") as file:
        opener = b"[\n  "
        for record in tables[0].encoded():
            file.write(opener + record)
            opener = b",\n  "
        file.write(b"[]\n" if opener.startswith(b"[") else b"\n]\n")


def _write_lines(value: Value, layout: Layout) -> str:
    return "".join(f"{json_text(item)}\n" for item in listed(value))


def _save_lines(tables: list[Table], path: Path, layout: Layout) -> None:
    with path.open("wb") as file:
        file.writelines(record + b"\n" for record in tables[0].encoded())


JSON = Format(_read, lambda value, layout: msgspec.json.format(json_text(value)), save=_save)
LINES = Format(_read_lines, _write_lines, _scan_lines, save=_save_lines)
