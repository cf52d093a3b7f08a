"""`-o`: which repository goes to which file."""

import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from tempfile import TemporaryFile

from aro.app.installed import installed_plugins
from aro.effects import REPOSITORY_SUFFIX
from aro.errors import UsageError, as_usage_error, suggest
from aro.files.formats import FORMATS, RAW_NAMES, Format, format_of
from aro.program import Program
from aro.runtime.console import Console
from aro.store.export import UnfitRecords, export, holds_records, stored_columns
from aro.store.repositories import Repositories
from aro.store.state import State, beside


class Outputs:
    """Checked when it is made, so that a mistake costs no crawl."""

    def __init__(
        self,
        requests: list[str],
        repositories: Collection[str],
        added: Mapping[str, Format],
        *,
        raw_csv: bool,
    ) -> None:
        """`added` holds the plugins' formats."""
        self._added = added
        self.files: dict[Path, list[str]] = {}
        self.streamed: list[str] = []
        self._raw_csv = raw_csv
        self._position = 0
        for request in requests:
            self._add(request, repositories)
        for path, names in [*self.files.items(), (Path("-"), self.streamed)]:
            if len(names) > 1 and not self._format(path).holds_several:
                each = " ".join(f"-o {short(name)}={short(name)}{path.suffix or '.jsonl'}" for name in names)
                message = f"{path} can hold one repository, and there are {len(names)}: {', '.join(names)}"
                raise UsageError(message, f"Write {each}, or export all to one .sqlite or .xlsx file.")

    def _add(self, request: str, repositories: Collection[str]) -> None:
        if not repositories:
            hint = "Add one, as in: Store the <book> into the <book-repository>."
            raise UsageError("-o exports what a script stores, and this script has no Store", hint)
        name, equals, file = request.partition("=")
        if not equals or "/" in name or "." in name:
            names, file = list(repositories), request
        elif short(name) + REPOSITORY_SUFFIX in repositories:
            names = [short(name) + REPOSITORY_SUFFIX]
        else:
            choices = suggest(short(name), map(short, repositories), "`{}`")
            raise UsageError(f"the script stores nothing in a repository named `{name}`", choices)
        chosen = self.streamed if file == "-" else self.files.setdefault(self._writable(Path(file)), [])
        chosen += [name for name in names if name not in chosen]

    def _format(self, path: Path) -> Format:
        return format_of(path, None, self._added)

    def _writable(self, path: Path) -> Path:
        known = dict.fromkeys(name for name in (*FORMATS, *self._added) if name not in RAW_NAMES)
        if path.suffix[1:].lower() not in known:
            hint = f"Use one of these extensions: {', '.join(f'.{name}' for name in known)}."
            raise UsageError(f"cannot tell from its name what format {path} should have", hint)
        with as_usage_error():
            chosen = self._format(path)  # its extra may be missing
        if not (chosen.save or chosen.encode):
            raise UsageError(f"cannot write {path}: the plugin's format has no `write` method")
        require_writable(path)
        return path

    def stream(self, repositories: Repositories, console: Console, *, last: bool = False) -> None:
        """Print the records that are new. A record whose `id` may come again waits for the `last` call."""
        for name in self.streamed:
            printed = self._position
            for position, replaceable, record in repositories.after(name, 0 if last else printed):
                due = last if replaceable else position > printed
                if due:
                    console.json(record.decode(), console.out)
                self._position = position

    @property
    def repositories(self) -> list[str]:
        return list(dict.fromkeys(name for names in (*self.files.values(), self.streamed) for name in names))

    def hold_records(self) -> bool:
        """Whether a file that is to be replaced has any record now."""
        return any(holds_records(path, self._format(path)) for path in self.files)

    def divert(self) -> None:
        """For a suspect run: leave the existing files alone, and write new ones beside them."""
        self.files = {beside(path): names for path, names in self.files.items()}

    def write(self, repositories: Repositories, console: Console, fields: Callable[[str], list[str]]) -> None:
        """`fields` gives the header for a repository that has no records."""
        failures = []
        for path, names in self.files.items():
            try:
                export(
                    repositories,
                    names,
                    path,
                    self._format(path),
                    raw_csv=self._raw_csv,
                    expected_fields=fields,
                )
            except UnfitRecords as error:  # the other files are still written
                failures.append(error)
        self.stream(repositories, console, last=True)
        if failures:
            raise UnfitRecords("; ".join(error.message for error in failures), failures[0].hint)


def added_formats(plugins: Collection[str]) -> Mapping[str, Format]:
    """For a command that runs no script, and so has loaded no plugins."""
    if not (plugins or installed_plugins()):
        return {}
    from aro.app.plugins import vocabulary

    return vocabulary(plugins).formats


def expected_fields(program: Program | None, earlier: State | None, repository: str) -> list[str]:
    """Those that the script shows, or else those of an earlier run's records."""
    from aro.check.stored_fields import stored_fields

    written = stored_fields(program, repository) if program else []
    return written or (stored_columns(earlier.repositories, repository) if earlier else [])


def short(repository: str) -> str:
    return repository.removesuffix(REPOSITORY_SUFFIX)


def require_writable(path: Path) -> None:
    folder = next(parent for parent in path.absolute().parents if os.path.lexists(parent))
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        raise UsageError(f"cannot write {path}: it is a folder")
    if not folder.is_dir():
        raise UsageError(f"cannot write {path}: {folder} is not a folder")
    try:
        if len(os.fsencode(path.name)) > 255:
            raise OSError(0, "its name is too long")
        if path.exists() and not os.access(path, os.W_OK):
            raise OSError(0, "it is read-only")
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UsageError(
            f"cannot write {path}: {str(error.strerror).lower()}", "Choose another place."
        ) from None
