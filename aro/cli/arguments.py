"""A command line as plain words and named values. A script's flags are not known in advance."""

import re
import textwrap
from collections.abc import Mapping
from typing import Any

from aro.app.flags import REPEATABLE, dashed, runner_options
from aro.errors import UsageError, suggest
from aro.shapes import SWITCH, TEXT, Option, Shape, is_text
from aro.values import Value, listed
from aro.values.numerals import exact_number

REPEATED = Shape(
    "text", lambda value: all(map(is_text, listed(value))), listed
)  # a command's repeatable flag
_SHORT = {"e": "entry-point", "h": "help"}


def split(arguments: list[str], flags: Mapping[str, Option]) -> tuple[list[str], dict[str, Value]]:
    for argument in arguments:
        if re.search("[\ud800-\udfff]", argument):
            raise UsageError(f"the argument {argument!a} is not UTF-8 text")
    words: list[str] = []
    named: dict[str, Value] = {}
    pending = arguments[::-1]
    while pending:
        argument = pending.pop()
        if not _is_flag(argument):
            words.append(argument)
            continue
        name, equals, written = argument.lstrip("-").partition("=")
        if argument[1] != "-":
            if len(name) > 1 and not equals:
                if any(letter in "oe" for letter in name):
                    raise UsageError(f"unknown flag {argument}", f"A long flag has two dashes: --{name}")
                named.update(dict.fromkeys(name, True))
                continue
            name = _SHORT.get(name, name)
        shape = flags[name].shape if name in flags else None
        follows = pending and not _is_flag(pending[-1]) and name != "help"
        if not equals and follows and (shape is not SWITCH or pending[-1].lower() in ("true", "false")):
            equals, written = "=", pending.pop()
        repeats = name in REPEATABLE or shape is REPEATED
        value = True if not equals else written if shape is TEXT or repeats else _coerced(written)
        if name in named and not repeats:
            raise UsageError(f"{dashed(name)} is given twice")
        earlier = named.get(name, [])
        named[name] = [*(earlier if type(earlier) is list else [earlier]), value] if name in named else value
    return words, named


def parsed(
    arguments: list[str], usage: str, flags: Mapping[str, Option], *word_names: str
) -> tuple[list[str], dict[str, Any]]:
    """For a command with fixed words and flags: its words and its options."""
    words, named = split_known(arguments, usage, flags)
    return expect(words, usage, *word_names), runner_options(named, flags)


def split_known(
    arguments: list[str], usage: str, flags: Mapping[str, Option]
) -> tuple[list[str], dict[str, Value]]:
    """As `split`, but it answers --help and refuses any other flag than these."""
    words, named = split(arguments, flags)
    if "help" in named:
        print(f"{usage}\n{described(flags)}".rstrip())
        raise SystemExit(0)
    if unknown := [dashed(name) for name in named if name not in flags]:
        raise UsageError(f"unknown flag {unknown[0]}", suggest(unknown[0], map(dashed, flags)))
    return words, named


def expect(words: list[str], usage: str, *names: str) -> list[str]:
    if len(words) < len(names):
        raise UsageError(f"{names[len(words)]} is missing", usage.partition("\n")[0])
    if len(words) > len(names):
        extra = words[len(names)]
        hint = f"Give it a flag, as in --url {extra}" if "://" in extra else usage.partition("\n")[0]
        raise UsageError(f"unexpected argument `{extra}`", hint)
    return words


def described(flags: Mapping[str, Option]) -> str:
    return "\n".join(
        flag_line(name, option.doc, switch=option.shape is SWITCH) for name, option in flags.items()
    )


def flag_line(name: str, doc: str, *, switch: bool = False) -> str:
    flag = f"  {dashed(name)}{'' if switch else ' VALUE'}"
    return textwrap.fill(doc, 100, initial_indent=f"{flag:<24} ", subsequent_indent=" " * 25)


def _is_flag(argument: str) -> bool:
    return re.match(r"--?[^\W\d]", argument) is not None


def _coerced(written: str) -> Value:
    """A number is one only if nothing is lost: `007` and `3.10` stay text."""
    if written.lower() in ("true", "false"):
        return written.lower() == "true"
    return written if (number := exact_number(written, 18)) is None else number
