"""From a path to a checked program."""

import os
from pathlib import Path

from msgspec import Struct

from aro.actions import built_in
from aro.check import Facts, check
from aro.diagnostics import AroError, Diagnostic, LoadError, Source, UsageError
from aro.files import explained, read_text
from aro.program import Program
from aro.registry import Registry
from aro.syntax import parse

MAX_SCRIPT_BYTES = 16 * 2**20


class Loaded(Struct, frozen=True):
    path: Path
    program: Program
    registry: Registry
    facts: Facts


def load(path: Path) -> Loaded:
    """Raises a LoadError that holds every mistake that can be found."""
    scripts, problems = [], []
    for file in _files(path):
        try:
            scripts.append(parse(_source(file)))
        except LoadError as error:
            problems += error.diagnostics
    _refuse(problems)
    program, registry = Program(scripts, path if path.is_dir() else path.parent), built_in()
    facts = check(program, registry)
    _refuse(facts.problems)
    return Loaded(path, program, registry, facts)


def _refuse(problems: list[Diagnostic]) -> None:
    if problems:
        raise LoadError(problems)


def _files(path: Path) -> list[Path]:
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        return [path]
    files = [
        file
        for file in path.rglob("*.aro")
        if file.is_file()
        and not any(part[0] == "." or part == "Plugins" for part in file.relative_to(path).parts)
    ]
    if not files:
        raise UsageError(f"there is no .aro file in {path}")
    return sorted(files, key=lambda file: (file != path / "main.aro", file))


def _source(file: Path) -> Source:
    try:
        with explained("read", file):
            if file.stat().st_size > MAX_SCRIPT_BYTES:
                raise AroError(
                    f"{file} is larger than {MAX_SCRIPT_BYTES // 2**20} MiB, too large for a script"
                )
        return Source(str(file), read_text(file))
    except AroError as error:
        raise UsageError(error.message, error.hint) from None
