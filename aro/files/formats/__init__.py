"""The one table of formats, for Read, Write and exports. Each is imported on first use."""

import re
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, TextIO

from msgspec import Struct

from aro.errors import AroError
from aro.files import decode_text
from aro.files.formats.cells import records_of
from aro.files.formats.tables import Table
from aro.files.rows import loaded
from aro.values import Value, describe, from_json, listed, to_json

Place = Path | str  # what an error calls the file


class Layout(Struct, frozen=True):
    """What a statement says about its file, beyond the format."""

    name: str = "data"  # of the variable that is written
    raw: bool = False  # no guard against formulas
    delimiter: str | None = None
    quote: str = '"'
    header: bool | int = True  # or the header's line
    decimal: str | None = None
    sheet: str | None = None
    max_size: int = 2**25  # of what a small file unpacks to


USUAL = Layout()


class Format(NamedTuple):
    """A text format has `decode` and `encode`, and a binary one has `load` and `save`."""

    decode: Callable[[str, Place, Layout], Value] | None = None
    encode: Callable[[Value, Layout], str] | None = None
    scan: Callable[[TextIO, Place, Layout], Value] | None = None  # like `decode`, but a list comes as Rows
    load: Callable[[Path | bytes, Place, Layout], Value] | None = None  # a list may come as Rows
    save: Callable[[list[Table], Path, Layout], None] | None = None  # writes records in flat memory
    holds_several: bool = False  # tables
    is_prose: bool = False  # it is read as plain text
    newline: str | None = None  # as `open` takes it

    def read(self, source: str, place: Place, layout: Layout = USUAL) -> Value:
        if self.decode:
            try:
                return self.decode(source, place, layout)
            except AroError as error:
                error.hint = _pasting_hint(source, error.message) or error.hint
                raise
        return loaded(self.read_bytes(source.encode(), place, layout))

    def read_bytes(self, source: bytes, place: Place, layout: Layout = USUAL) -> Value:
        if self.load:
            return self.load(source, place, layout)
        return self.read(decode_text(source, place, self.newline), place, layout)

    def write(self, value: Value, layout: Layout = USUAL) -> bytes:
        if self.encode:
            return self.encode(value, layout).encode()
        from tempfile import TemporaryDirectory

        if type(data := as_data(value)) not in (list, dict):
            hint = f"To write text as it is, name the format: <{layout.name}: raw>."
            raise AroError(f"cannot write {describe(value)}: this file holds a list of records", hint)
        records = records_of(listed(data))
        with TemporaryDirectory() as folder:
            path = Path(folder, "table")
            self.export([Table(layout.name, lambda: map(to_json, records))], path, layout)
            return path.read_bytes()

    def export(self, tables: list[Table], path: Path, layout: Layout) -> None:
        if self.save:
            self.save(tables, path, layout)
        elif self.encode:
            path.write_bytes(self.write(list(tables[0].records()), layout))
        else:
            raise AroError("this format can be read, but not written")


def _pasting_hint(source: str, message: str) -> str | None:
    """Text that was copied from a web page or a chat brings things that no format allows."""
    if source.startswith("```"):
        return "Take out the lines of ``` around the data."
    if " is not " in message and (found := re.search("[:=]\xa0", source)):
        line = source.count("\n", 0, found.start()) + 1
        return f"Line {line} has a no-break space after `{found[0][0]}`. Type a plain space there."
    return None


def text_saver(
    pieces: Callable[[Table, Layout], Iterable[str]],
) -> Callable[[list[Table], Path, Layout], None]:
    def save(tables: list[Table], path: Path, layout: Layout) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            file.writelines(pieces(tables[0], layout))

    return save


BINARY = {"xlsx": "xlsx.XLSX", "parquet": "parquet.PARQUET", "sqlite": "sqlite.SQLITE"}
RAW_NAMES = ("text", "raw", "string")
FORMATS = {
    "json": "json.JSON",
    **dict.fromkeys(("jsonl", "ndjson"), "json.LINES"),
    **dict.fromkeys(("yaml", "yml"), "yaml.YAML"),
    "csv": "csv.CSV",
    "tsv": "csv.TSV",
    **BINARY,
    "xml": "xml.XML",
    "toml": "toml.TOML",
    "md": "prose.MARKDOWN",
    **dict.fromkeys(("html", "htm"), "prose.HTML"),
    "txt": "prose.TXT",
    **dict.fromkeys(RAW_NAMES, "prose.RAW"),
}
MEDIA_TYPES = {
    "application/json": "json",
    "application/x-ndjson": "jsonl",
    "application/jsonl": "jsonl",
    "application/yaml": "yaml",
    "application/x-yaml": "yaml",
    "text/yaml": "yaml",
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    "application/xml": "xml",
    "text/xml": "xml",
    "application/toml": "toml",
    "text/markdown": "md",
    "text/html": "html",
    "application/xhtml+xml": "html",
}


def format_named(name: str, added: Mapping[str, Format] = {}) -> Format:
    """The formats that plugins `added` come first. Whatever is no known format is plain text."""
    if name.lower() in added:
        return added[name.lower()]
    module, _, member = FORMATS.get(name.lower(), FORMATS["raw"]).partition(".")
    found: Format = getattr(import_module(f"{__name__}.{module}"), member)
    return found


def format_of(path: Path, chosen: str | None, added: Mapping[str, Format] = {}) -> Format:
    return format_named(chosen or path.suffix[1:], added)


def name_for_media(media_type: str) -> str:
    """`application/ld+json` is JSON, by its suffix."""
    return MEDIA_TYPES.get(media_type) or media_type.partition("+")[2]


def as_data(value: Value) -> Value:
    """A value in JSON's types alone: no dates, patterns or responses, and no part held twice."""
    return value if type(value) is str else from_json(to_json(value))
