"""Places in a script, and problems as data that any front end can show."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from msgspec import Struct

# What other languages call some operations, for the hints of the parser and the registry.
OPERATION_SYNONYMS = {"float": "number", "int": "number", "strip": "trim", "len": "length"}

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_EXCERPT_WIDTH = 120


class Source(Struct, frozen=True, eq=False):
    """A script's text, with no BOM and with plain newlines."""

    name: str
    text: str

    @classmethod
    def as_saved(cls, name: str, text: str) -> "Source":
        return cls(name, re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")))

    def __repr__(self) -> str:
        return f"Source({self.name!r})"


class Span(Struct, frozen=True, gc=False):
    """The characters `start:end` of a source."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"


class Diagnostic(Struct, frozen=True):
    """What is wrong, where, and what to do instead."""

    message: str
    span: Span | None = None
    hint: str | None = None
    level: str = "error"

    def __str__(self) -> str:
        lines = [f"{self.level}: {self.message}"]
        if self.span:
            lines += _excerpt(self.span)
        if self.hint:
            lines.append(f"  hint: {self.hint}")
        return printable("\n".join(lines))


class AroError(Exception):
    """A problem that the user can fix. Code that does not know the place leaves `span` to the runtime."""

    exit_code = 1

    def __init__(self, message: str, hint: str | None = None, span: Span | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.span = span

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return [Diagnostic(self.message, self.span, self.hint)]

    def __reduce__(self) -> tuple[Any, ...]:
        """Errors travel between processes, and subclasses take other arguments."""
        return type(self).__new__, (type(self), self.message), vars(self)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


class UsageError(AroError):
    """The command, not the script, is at fault."""

    exit_code = 2


class FatalError(AroError):
    """The machine, not the page or the script, is at fault: the run stops and can be resumed."""


class SiteFailure(FatalError):
    """A site is down or shuts the crawl out. The run stops, and can be resumed."""


@contextmanager
def as_usage_error() -> Iterator[None]:
    """Whatever goes wrong here is a mistake in the command line."""
    try:
        yield
    except AroError as error:
        raise UsageError(error.message, error.hint) from None


class LoadError(UsageError):
    """The script does not parse, or does not pass the checker."""

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        super().__init__(diagnostics[0].message, diagnostics[0].hint, diagnostics[0].span)
        self._diagnostics = diagnostics

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return self._diagnostics


def printable(text: str) -> str:
    """Spell out the characters that a terminal would take for commands."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def shorten(text: str, width: int = 60) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def nearest(name: str, choices: Iterable[str]) -> str | None:
    """The choice that `name` is most likely a typo of."""
    from difflib import get_close_matches

    folded = {choice.lower(): choice for choice in choices}
    found = get_close_matches(name.lower(), folded, cutoff=0.65)
    found.sort(key=lambda choice: sorted(choice) != sorted(name.lower()))  # swapped letters are likeliest
    return folded[found[0]] if found else None


def suggest(name: str, choices: Iterable[str], form: str = "{}", *, most: int = 40) -> str | None:
    """A hint that leads with the nearest choice, then lists all of them if there are at most `most`."""
    choices = sorted(set(choices))
    sentences = []
    if best := nearest(name, choices):
        sentences.append(f"Did you mean {form.format(best)}?")
    if 0 < len(choices) <= most and choices != [best]:
        sentences.append(f"Choose from: {', '.join(map(form.format, choices))}.")
    return " ".join(sentences) or None


def sentence(clause: str) -> str:
    """A clause that starts with a URL, a path or other such text keeps its case."""
    is_word = clause.partition(" ")[0].rstrip(":,;").replace("-", "").isalpha()
    return f"{clause[:1].upper() if is_word else clause[:1]}{clause[1:].removesuffix('.')}."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _excerpt(span: Span) -> list[str]:
    column = span.column - 1
    line = span.source.text[span.start - column :].partition("\n")[0]
    cut = max(0, column - _EXCERPT_WIDTH + 20)
    shown = line[cut : cut + _EXCERPT_WIDTH].replace("\t", " ")
    indent = len(printable(shown[: column - cut]))
    carets = "^" * max(1, min(span.end - span.start, len(shown) - (column - cut)))
    margin = " " * len(str(span.line))
    return [f"{margin}--> {span}", f"{span.line} | {shown}", f"{margin} | {' ' * indent}{carets}"]
