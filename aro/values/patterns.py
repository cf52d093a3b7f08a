"""Regular expressions, with a time limit on each match."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from aro.errors import AroError, shorten
from aro.values import Value, describe

if TYPE_CHECKING:
    from regex import Match, Pattern

MAX_SECONDS = 1.0
_SECONDS_PER_CHARACTER = 1e-6  # so that a linear match on a large text never times out
_ESCAPE = r"\\(?:Q(.*?)(?:\\E|\Z)|k<(\w+)>|x\{([0-9a-fA-F]{1,6})\}|.)"
T = TypeVar("T")


@lru_cache(maxsize=512)
def compile_pattern(source: str, flags: str = "") -> "Pattern[str]":
    import regex

    modes = {"i": regex.I, "s": regex.S, "m": regex.M}
    try:
        has_set_operations = "&&[" in source or "--[" in source
        chosen = sum(modes.get(flag, 0) for flag in set(flags)) | (regex.V1 if has_set_operations else 0)
        return regex.compile(re.sub(_ESCAPE, _from_icu, source, flags=re.S), chosen)
    except (regex.error, OverflowError, RecursionError) as error:
        hint = "To match one of . * + ? ( ) [ ] itself, put a backslash before it."
        raise AroError(f"/{shorten(source)}/ is not a valid regular expression: {error}", hint) from None


def _from_icu(escape: re.Match[str]) -> str:
    """Upstream's regular expressions spell three things in their own way."""
    quoted, group, code = escape.groups()
    if quoted is not None:
        return re.escape(quoted)
    return f"\\g<{group}>" if group else f"\\U{code:0>8}" if code else escape[0]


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
        message = f"/{shorten(compiled.pattern)}/ backtracks for too long on {describe(subject)}"
        raise AroError(message, "Avoid a repeat inside a repeat, as in (a+)+.") from None


def search(compiled: "Pattern[str]", subject: str) -> "Match[str] | None":
    return bounded(compiled, subject, lambda arguments: compiled.search(**arguments))
