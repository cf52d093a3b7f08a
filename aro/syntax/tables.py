"""Lark's parser for the grammar, kept between runs because its tables are slow to compute."""

import io
import os
import sys
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import lark

OPTIONS: dict[str, Any] = {
    "parser": "lalr",
    "lexer": "basic",  # the cheapest to load; the scanner takes its place
    "start": ["script", "interpolation"],
    "keep_all_tokens": True,
}


def read_grammar() -> str:
    here = Path(__file__).parent
    packaged = here / "aro.lark"
    return (packaged if packaged.exists() else here.parents[1] / "grammar" / "aro.lark").read_text("utf-8")


def load_parser(transformer: object) -> lark.Lark:
    grammar = read_grammar()
    key = _checksum(f"{grammar}{OPTIONS}{type(transformer)}{lark.__version__}{sys.version}".encode())
    name = f"parser-{key.hex()}"
    # Unpickling can fail in any way, and the cure is always to build anew.
    with suppress(Exception):
        return lark.Lark.load(io.BytesIO(_read(_cache_folder() / name)))
    parser = lark.Lark(grammar, transformer=transformer, **OPTIONS)
    saved = io.BytesIO()
    parser.save(saved)
    with suppress(OSError, RuntimeError):  # RuntimeError: the user has no home
        _write(_cache_folder() / name, saved.getvalue())
    return parser


def _cache_folder() -> Path:
    chosen = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (chosen if chosen.is_absolute() else Path.home() / ".cache") / "aro"


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        # A pickle can run code, so it must be one that nobody else could have written.
        if sys.platform != "win32" and (status.st_uid != os.getuid() or status.st_mode & 0o022):
            raise PermissionError(path)
        checksum, content = file.read(4), file.read()
    if checksum != _checksum(content):
        raise ValueError(f"{path} is damaged")
    return content


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(_checksum(content) + content)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)
