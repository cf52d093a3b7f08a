"""From a path to a checked program."""

import os
import stat
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from aro.app.plugins import vocabulary
from aro.check import Analysis, check
from aro.effects import REPOSITORY_SUFFIX
from aro.errors import AroError, Diagnostic, LoadError, Source, UsageError, as_usage_error
from aro.files import read_text, translate_os_errors
from aro.files.formats import format_of
from aro.program import END, START, Program, is_repository
from aro.registry import Registry
from aro.syntax import parse
from aro.syntax.nodes import Script
from aro.values import Value

MAX_SCRIPT_BYTES = 16 * 2**20
_IMPORT_HINT = "import takes a folder or a file of ARO scripts. No Python module needs importing."


class Loaded(Struct, frozen=True):
    path: Path
    program: Program
    registry: Registry
    analysis: Analysis
    seeds: dict[str, list[Value]]


def load(path: Path, plugins: Iterable[str | Registry] = ()) -> Loaded:
    """Raises a LoadError that holds every mistake that can be found."""
    folder = path if os.path.isdir(path) else path.parent  # noqa: PTH112 (Path.is_dir raises on a long name)
    program = Program(with_imports(script_files(path) if folder == path else [path]), folder)
    loaded = _checked(path, program, plugins)
    return replace(loaded, seeds=_seeds(folder, loaded.analysis))


def load_text(text: str, path: Path, plugins: Iterable[str | Registry] = ()) -> Loaded:
    """A script that is in no file. `path` only names it: nothing is read, not even imports."""
    return _checked(path, Program([parse(Source.as_saved(str(path), text))]), plugins)


def _checked(path: Path, program: Program, plugins: Iterable[str | Registry]) -> Loaded:
    registry = vocabulary(plugins)
    analysis = check(program, registry)
    _refuse(analysis.problems)
    return Loaded(path, program, registry, analysis, {})


def with_imports(own: list[Path], read: Callable[[Path], Script] | None = None) -> list[Script]:
    """These files, and then all that they import. With `read`, an editor supplies its unsaved text."""
    scripts, problems, files = [], [], list(own)
    seen = {os.path.realpath(file) for file in files}
    for index, file in enumerate(files):
        try:
            script = read(file) if read else parse(read_source(file))
        except LoadError as error:
            problems += error.diagnostics
            continue
        if index >= len(own):  # an imported program's own start and end are not ours
            kept = tuple(found for found in script.feature_sets if found.name not in (START, END))
            script = replace(script, feature_sets=kept)
        scripts.append(script)
        for imported in script.imports:
            target = Path(os.path.normpath(file.parent / imported.text))
            found = [target] if os.path.isfile(target) else _files_below(target)  # noqa: PTH113
            if not found:
                problems.append(
                    Diagnostic(f"there is no script to import at {target}", imported.span, _IMPORT_HINT)
                )
            files += [new for new in found if os.path.realpath(new) not in seen]
            seen.update(map(os.path.realpath, found))
    _refuse(problems)
    return scripts


def _seeds(folder: Path, analysis: Analysis) -> dict[str, list[Value]]:
    """`name.store` holds the first records of `name-repository`."""
    seeds = {}
    for name in sorted(filter(is_repository, analysis.names)):
        file = folder / f"{name.removesuffix(REPOSITORY_SUFFIX)}.store"
        if not os.path.isfile(file):  # noqa: PTH113
            continue
        if os.name == "posix" and file.stat().st_mode & stat.S_IWOTH:
            message = (
                f"{file} is writable by all, which asks for changes to be saved back; aro leaves that out"
            )
            raise UsageError(message, f"Run `chmod o-w {file}`, and save records with -o.")
        with as_usage_error():
            records = format_of(file, "yaml").read(read_text(file), file)
        if records is not None and type(records) is not list:
            raise UsageError(f"{file} should hold a YAML list of records", "Start each record with `- `.")
        seeds[name] = [record for record in records or () if record is not None]
    return seeds


def _refuse(problems: list[Diagnostic]) -> None:
    if problems:
        raise LoadError(problems)


def script_files(folder: Path) -> list[Path]:
    if files := _files_below(folder):
        return files
    raise UsageError(f"there is no .aro file in {folder}")


def _files_below(folder: Path) -> list[Path]:
    files = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name != "Plugins"]
        files += [Path(parent, name) for name in names if name.endswith(".aro") and name[0] != "."]
    return sorted(files, key=lambda file: (file != folder / "main.aro", file))


def read_source(file: Path) -> Source:
    with as_usage_error():
        with translate_os_errors("read", file):
            if file.stat().st_size > MAX_SCRIPT_BYTES:
                raise AroError(
                    f"{file} is larger than {MAX_SCRIPT_BYTES // 2**20} MiB, too large for a script"
                )
        return Source(str(file), read_text(file))
