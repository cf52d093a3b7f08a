"""Binds the operations of a record's field to their arguments, and runs them."""

import re
from collections.abc import Callable, Mapping
from types import CoroutineType
from typing import TYPE_CHECKING, Any

from aro.actions.field_syntax import Argument, Operation, split_field
from aro.errors import AroError, counted, suggest
from aro.registry import Entry
from aro.runtime.call import Piped
from aro.shapes import ErrorInText, Options, Shape
from aro.values import DEFAULTED, Missing, Unreadable, Value

if TYPE_CHECKING:
    from aro.html.document import Document

Refine = Callable[[Value, Piped], Value]
_DEFAULT = "default"


class _PageOptions(dict[str, Value]):
    """An operation's options. The page supplies `base` and `language`, only if they are asked for."""

    __slots__ = ("document",)
    document: "Document"

    def get(self, key: str, default: Value = None) -> Value:
        if key in self:
            return self[key]
        return getattr(self.document, key) if key in ("base", "language") else default


def _page_options(given: dict[str, Value], document: "Document") -> _PageOptions:
    options = _PageOptions(given)
    options.document = document
    return options


class _Step:
    """One operation with its arguments, which fill the clauses that it has in Compute."""

    def __init__(self, operation: Operation, entry: Entry) -> None:
        self._run = entry.run
        given = _by_clause(operation, entry)
        self._clauses = {clause: _one_value(found) for clause, found in given.items()}
        self._clauses["qualifier"] = operation.name
        shape = entry.clauses.takes
        self._argument = _converted(shape, given.get("with", []), operation) if shape else {}
        self._takes_options = isinstance(shape, Options) or "with" not in given

    def run(self, value: Value, call: Piped) -> Value:
        call.clauses, call.argument = self._clauses, self._argument
        if self._takes_options and (source := call.source):
            if self._argument:
                call.argument = _page_options(self._argument, source.document)
            else:
                if source.options is None:
                    source.options = _page_options({}, source.document)
                call.argument = source.options
        return self._run(value, call)


def compile_field(field: str, entries: Mapping[str, Entry]) -> tuple[str, Refine | None]:
    """The field's selector, and what applies its operations if it has any."""
    selector, operations = split_field(field, [*entries, _DEFAULT])
    if not operations:
        return selector, None
    # Each `default` ends a group of steps, and covers them all.
    groups: list[tuple[list[_Step], list[Value]]] = [([], [])]
    for operation in operations:
        if operation.name != _DEFAULT or _DEFAULT in entries:
            groups[-1][0].append(_Step(operation, _entry(operation, entries)))
        elif len(operation.arguments) == 1:
            groups[-1][1].append(operation.arguments[0].value)
            groups.append(([], []))
        else:
            raise ErrorInText("`default` takes one value", "As in: | default null", operation.place)

    def refine(value: Value, call: Piped) -> Value:
        for steps, default in groups:
            for step in steps:
                if value is None:
                    break
                try:
                    value = step.run(value, call)
                except (Unreadable, Missing, ValueError):
                    if not default:
                        raise
                    call.note(DEFAULTED)
                    value = None
                if type(value) is CoroutineType:
                    value.close()
                    raise AroError(f'"{field}" has an async operation', "Apply it afterwards, with Compute.")
            if value is None and default:
                value = default[0]
        return value

    return selector, refine


def _entry(operation: Operation, entries: Mapping[str, Entry]) -> Entry:
    name = operation.name
    spelled = (entry for entry in entries.values() if entry.spelling and re.fullmatch(entry.spelling, name))
    if entry := entries.get(name) or next(spelled, None):
        return entry
    hint = suggest(name, [*entries, _DEFAULT], "`{}`", most=0)
    raise ErrorInText(f"unknown Compute operation `{name}`", hint, operation.place)


def _by_clause(operation: Operation, entry: Entry) -> dict[str, list[Argument]]:
    """A `to` or `by` that is needed takes an argument from the end. The others go to the first clause."""
    needs, allows = entry.clauses.needs, entry.clauses.allows
    clauses = ["with"] * bool(entry.clauses.takes or "with" in needs + allows)
    clauses += [clause for clause in ("to", "by") if clause in needs + allows]
    given: dict[str, list[Argument]] = {}
    for argument in operation.arguments:
        given.setdefault(argument.clause or "", []).append(argument)
    unnamed = given.pop("", [])
    for clause in ("by", "to"):
        if unnamed and clause in needs and clause not in given:
            given[clause] = [unnamed.pop()]
    if unnamed:
        given.setdefault(clauses[0] if clauses else "with", []).extend(unnamed)
    example = f"In a statement it reads: {entry.example.splitlines()[-1]}" if entry.example else None
    for clause, found in given.items():
        if clause not in clauses or (clause != "with" and len(found) > 1):
            raise ErrorInText(f"`{operation.name}` does not take this argument", example, found[-1].place)
    if any(clause not in given for clause in needs):
        raise ErrorInText(f"`{operation.name}` needs an argument after its name", example, operation.place)
    return given


def _one_value(arguments: list[Argument]) -> Value:
    return arguments[0].value if len(arguments) == 1 else [argument.value for argument in arguments]


def _converted(shape: Shape, arguments: list[Argument], operation: Operation) -> Any:
    """Values that are not an object of options fill the options in order."""
    if not arguments:
        return shape.absent() or {}
    place = slice(arguments[0].place.start, arguments[-1].place.stop)
    value = _one_value(arguments)
    if isinstance(shape, Options) and (len(arguments) > 1 or not (type(value) is dict or shape.shorthand)):
        names = sorted(shape.options, key=lambda name: name != shape.shorthand)
        required = sum(option.required for option in shape.options.values())
        hint = f"Its arguments are, in order: {', '.join(names)}."
        if len(arguments) > len(names):
            message = f"`{operation.name}` takes at most {counted(len(names), 'argument')}"
            raise ErrorInText(message, hint, arguments[len(names)].place)
        if len(arguments) < required:
            raise ErrorInText(f"`{operation.name}` needs {counted(required, 'argument')}", hint, place)
        value = {name: argument.value for name, argument in zip(names, arguments, strict=False)}
    try:
        return shape.convert(value)
    except AroError as error:
        raise ErrorInText(f"`{operation.name}`: {error.message}", error.hint, place) from None
