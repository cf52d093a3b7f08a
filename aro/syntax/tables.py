"""The grammar's LALR tables. Lark computes them once, and they are kept between runs as plain data."""

import os
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

STARTS = ["script", "interpolation"]
_FORMAT = 1  # of the classes below


class Rule(Struct, frozen=True, array_like=True):
    origin: str
    name: str  # of the function that builds its value
    size: int
    # Where each child comes from: value `n`; all items of the repeat `~n`; or None for an absent part.
    slots: list[int | None]
    is_transparent: bool  # a `?rule` with one child, which stands for it


class Tables(Struct, frozen=True):
    literals: dict[str, str]  # the terminal's name, by its text
    patterns: dict[str, tuple[str, int]]  # regular expression and priority, by terminal
    rules: list[Rule]
    actions: list[dict[str, int]]  # by state, then symbol: the next state `n`, or `~n` to reduce by rule `n`
    starts: dict[str, tuple[int, int]]  # the first state and the last


def read_grammar() -> str:
    here = Path(__file__).parent
    packaged = here / "aro.lark"
    return (packaged if packaged.exists() else here.parents[1] / "grammar" / "aro.lark").read_text("utf-8")


def load_tables() -> Tables:
    grammar = read_grammar()
    name = f"tables-{_checksum(f'{_FORMAT}{grammar}'.encode()).hex()}"
    with suppress(OSError, RuntimeError, ValueError):  # RuntimeError: the user has no home
        return msgspec.msgpack.decode(_read(_cache_folder() / name), type=Tables)
    tables = compute_tables(grammar)
    with suppress(OSError, RuntimeError):
        _write(_cache_folder() / name, msgspec.msgpack.encode(tables))
    return tables


def compute_tables(grammar: str) -> Tables:
    import lark

    parser = lark.Lark(grammar, parser="lalr", lexer="basic", start=STARTS, keep_all_tokens=True)
    numbers = {rule: number for number, rule in enumerate(parser.rules)}
    setups = {start: parser.parse_interactive(start=start).parser_state.parse_conf for start in STARTS}
    states = setups[STARTS[0]].states
    return Tables(
        {each.pattern.value: str(each.name) for each in parser.terminals if each.pattern.type == "str"},
        {
            str(each.name): (each.pattern.to_regexp(), each.priority)
            for each in parser.terminals
            if each.pattern.type == "re"
        },
        [_rule(rule) for rule in parser.rules],
        [
            {
                str(symbol): to if type(to) is int else ~numbers[to]
                for symbol, (_, to) in states[state].items()
            }
            for state in range(len(states))
        ],
        {start: (setup.start_state, setup.end_state) for start, setup in setups.items()},
    )


def _rule(rule: Any) -> Rule:
    present = (
        ~index if not symbol.is_term and symbol.name.startswith("_") else index
        for index, symbol in enumerate(rule.expansion)
    )
    absent = rule.options.empty_indices or [False] * len(rule.expansion)
    slots = [None if is_absent else next(present) for is_absent in absent]
    is_transparent = bool(rule.options.expand1) and not rule.alias and slots == [0]
    origin = str(rule.origin.name)
    return Rule(origin, str(rule.alias or origin), len(rule.expansion), slots, is_transparent)


def _cache_folder() -> Path:
    chosen = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (chosen if chosen.is_absolute() else Path.home() / ".cache") / "aro"


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        # The tables decide what a script means, so nobody else may have written them.
        if sys.platform != "win32" and (status.st_uid != os.getuid() or status.st_mode & 0o022):
            raise PermissionError(path)
        checksum, content = file.read(4), file.read()
    if checksum != _checksum(content):
        raise ValueError(f"{path} is damaged")
    return content


def _write(path: Path, content: bytes) -> None:
    import tempfile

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
