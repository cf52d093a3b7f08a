"""Which files belong together, and what is wrong with them."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from aro.app.load import read_source, script_files, with_imports
from aro.check import check
from aro.editor.outline import Outline
from aro.errors import AroError, Diagnostic, Source
from aro.program import START, Program, role
from aro.registry import Registry
from aro.syntax import parse
from aro.syntax.nodes import Script


class Project:
    """The program that one file is part of. Unsaved text takes precedence over the disk."""

    def __init__(
        self, file: Path, unsaved: Mapping[Path, str], roots: list[Path], registry: Registry
    ) -> None:
        self.file = file
        self.registry = registry
        self._unsaved = unsaved
        self._roots = roots
        self._trees: dict[Path, Script] = {}  # a file that is parsed already needs no outline

    def problems(self) -> list[Diagnostic]:
        """Those of the file itself, and whatever elsewhere keeps it from being checked."""
        try:
            self._trees[self.file] = self._parse(self.file)
            scripts = with_imports(self._files(), self._parse)
        except AroError as error:
            return [found if self._is_own(found) else _obstacle(found) for found in error.diagnostics]
        analysis = check(Program(scripts, self.file.parent), self.registry)
        return list(filter(self._is_own, [*analysis.problems, *analysis.warnings]))

    def outlines(self) -> list[Outline]:
        """The file's own comes first."""
        found = {self.file: self._outline(self.file)}
        with suppress(AroError):
            with_imports(self._files(), lambda file: found.setdefault(file, self._outline(file)).script)
        return list(found.values())

    def _files(self) -> list[Path]:
        if self.file.is_absolute():
            above = (
                folder for folder in self.file.parents[1:] if any(map(folder.is_relative_to, self._roots))
            )
            for folder in (self.file.parent, *above):
                if folder != self.file.parent and self._starts(self.file):
                    break
                if self.file in (files := self._program(folder)):
                    return files
        return [self.file]

    def _program(self, folder: Path) -> list[Path]:
        """The files that `folder` runs as one program, or none if it only collects scripts."""
        with suppress(AroError, OSError):
            if os.path.isfile(folder / "main.aro"):  # noqa: PTH113 (Path.is_file raises on a long name)
                return self._below(folder)
            named = [file for file in folder.glob("*.aro") if START in self._text(file)]
            starts = [file for file in named if START in self._starts(file)]
            if len(starts) == 1:
                return [file for file in self._below(folder) if file in starts or not self._starts(file)]
        return []

    def _below(self, folder: Path) -> list[Path]:
        files = script_files(folder)
        never_saved = self.file.parent == folder and self.file not in files
        return [*files, self.file] if never_saved else files

    def _starts(self, file: Path) -> list[str]:
        script = self._trees.get(file) or self._outline(file).script
        return [found.name for found in script.feature_sets if role(found)[0] == "Entry"]

    def _text(self, file: Path) -> str:
        return self._unsaved[file] if file in self._unsaved else read_source(file).text

    def _outline(self, file: Path) -> Outline:
        return _outliner(str(file), self.registry)(self._text(file))

    def _parse(self, file: Path) -> Script:
        return _parser(str(file))(self._text(file))

    def _is_own(self, problem: Diagnostic) -> bool:
        return problem.span is not None and problem.span.source.name == str(self.file)


def _obstacle(problem: Diagnostic) -> Diagnostic:
    place = f"{problem.span}: " if problem.span else ""
    return Diagnostic(f"not checked until this is fixed: {place}{problem.message}", level="warning")


# Caches the result for each file's latest text.


@lru_cache(maxsize=1024)
def _parser(name: str) -> Callable[[str], Script]:
    return lru_cache(1)(lambda text: parse(Source(name, text)))


@lru_cache(maxsize=1024)
def _outliner(name: str, registry: Registry) -> Callable[[str], Outline]:
    return lru_cache(1)(lambda text: Outline(Source(name, text), registry))
