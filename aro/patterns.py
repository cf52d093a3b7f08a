"""Regular expressions, which may not run for ever on a page's text."""

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from aro.diagnostics import AroError, shorten
from aro.values import Value, describe

if TYPE_CHECKING:
    from regex import Match, Pattern

MAX_SECONDS = 1.0
_SECONDS_PER_CHARACTER = 1e-6  # so that honest work on a large text is never cut short
T = TypeVar("T")


@lru_cache(maxsize=512)
def compile_pattern(source: str, flags: str = "") -> "Pattern[str]":
    import regex

    modes = {"i": regex.I, "s": regex.S, "m": regex.M}
    try:
        return regex.compile(source, sum(modes.get(flag, 0) for flag in set(flags)))
    except (regex.error, OverflowError, RecursionError) as error:
        hint = "To match one of . * + ? ( ) [ ] itself, put a backslash before it."
        raise AroError(f"/{shorten(source)}/ is no regular expression: {error}", hint) from None


def pattern(value: Value) -> "Pattern[str]":
    if type(value) is str:
        return compile_pattern(value)
    if not hasattr(value, "pattern"):
        raise AroError(f"expected a regular expression, got {describe(value)}")
    return value  # type: ignore[no-any-return]


def bounded(compiled: "Pattern[str]", subject: str, use: Callable[[dict[str, Any]], T]) -> T:
    """Call `use` with the keyword arguments that put a match on `subject` under the time limit."""
    try:
        return use({"string": subject, "timeout": MAX_SECONDS + len(subject) * _SECONDS_PER_CHARACTER})
    except TimeoutError:
        message = f"/{shorten(compiled.pattern)}/ backtracks without end on {describe(subject)}"
        raise AroError(message, "Avoid a repeat inside a repeat, as in (a+)+.") from None


def search(compiled: "Pattern[str]", subject: str) -> "Match[str] | None":
    return bounded(compiled, subject, lambda arguments: compiled.search(**arguments))
