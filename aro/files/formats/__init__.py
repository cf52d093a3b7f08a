"""The formats of files that scripts read and write. Each is imported on first use."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, TextIO

from msgspec import Struct

from aro.values import Value, from_json, to_json

Place = Path | str  # what an error calls the file


class Layout(Struct, frozen=True):
    """What a statement says about its file, beyond the format."""

    name: str = "data"  # of the variable that is written
    raw: bool = False  # no guard against formulas
    delimiter: str | None = None
    quote: str = '"'
    header: bool | int = True  # or the header's line
    decimal: str | None = None


USUAL = Layout()


class Format(NamedTuple):
    decode: Callable[[str, Place, Layout], Value]
    encode: Callable[[Value, Layout], str]
    scan: Callable[[TextIO, Place, Layout], Value] | None = None  # like `decode`, but a list comes as Rows

    def read(self, source: str, place: Place, layout: Layout = USUAL) -> Value:
        return self.decode(source, place, layout)

    def write(self, value: Value, layout: Layout = USUAL) -> bytes:
        return self.encode(value, layout).encode()


FORMATS = {
    "json": "json.JSON",
    **dict.fromkeys(("jsonl", "ndjson"), "json.LINES"),
    **dict.fromkeys(("yaml", "yml"), "yaml.YAML"),
    "csv": "csv.CSV",
    "tsv": "csv.TSV",
    "xml": "xml.XML",
    "toml": "toml.TOML",
    "md": "prose.MARKDOWN",
    **dict.fromkeys(("html", "htm"), "prose.HTML"),
    "txt": "prose.TXT",
    **dict.fromkeys(("text", "raw", "string"), "prose.RAW"),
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


def format_named(name: str) -> Format:
    """Whatever is no known format is plain text."""
    module, _, member = FORMATS.get(name.lower(), FORMATS["raw"]).partition(".")
    found: Format = getattr(import_module(f"{__name__}.{module}"), member)
    return found


def format_of(path: Path, chosen: str | None) -> Format:
    return format_named(chosen or path.suffix[1:])


def name_for_media(media_type: str) -> str:
    """`application/ld+json` is JSON, by its suffix."""
    return MEDIA_TYPES.get(media_type) or media_type.partition("+")[2]


def as_data(value: Value) -> Value:
    """A value in JSON's types alone: no dates, patterns or responses, and no part held twice."""
    return value if type(value) is str else from_json(to_json(value))
