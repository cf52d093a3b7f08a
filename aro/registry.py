"""The vocabulary: verbs, Parse qualifiers and Compute operations. Built-ins and plugins register alike."""

import re
from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeVar

from msgspec import Struct

from aro.errors import OPERATION_SYNONYMS, AroError, suggest
from aro.files.formats import Format
from aro.shapes import Options, Shape, Shared
from aro.syntax.nodes import Action, Reference

Table = Literal["verb", "qualifier", "operation"]
# What a verb does with its first noun.
Role = Literal[
    "binds",  # a new name, for what `run` gives
    "rebinds",  # the same, but the name may have a value already
    "declares",  # a name that `run` may bind itself
    "configures",  # the same, or a repository
    "reads",  # any value: `call.subject`
    "mentions",  # the same, but only a label if there is a `with` clause
    "keeps",  # any value, or `<copy: value>`
    "names",  # a label
    "kind",  # the handlers to run, which must exist
    "event",  # the handlers to run, if there are any
]
# What a statement needs from the run. The plan of a crawl follows from these.
Use = Literal[
    "network",
    "download",
    "crawl",
    "follow",
    "store",
    "read",  # a repository
    "delete",  # records
    "attach",  # fields to records
    "limit",  # sets `maxSize` or `ttl`
    "files",  # reads them
    "append",  # changes files in a way that must not be repeated
    "depth",  # of the page
    "publish",
    "env",  # variables that the script does not name
    "metrics",
    "schema",
]
Function = TypeVar("Function", bound=Callable[..., Any])

_TABLE_NAMES = {"verb": "verb", "qualifier": "Parse qualifier", "operation": "Compute operation"}


class Clauses(Struct, frozen=True):
    """The clauses that may follow the second noun."""

    takes: Shape | None = None  # what `with` may hold
    needs: tuple[str, ...] = ()  # those that must be there: `with`, `to`, `where`, `by`
    allows: tuple[
        str, ...
    ] = ()  # those that may be; also `unit`, `manner`, and `field` for a name after `by`


class Nouns(Struct, frozen=True):
    """How a verb reads `the <first: qualifier> from the <second>`."""

    result: Role = "binds"
    qualifiers: tuple[str, ...] | None = None  # those that the first noun may have, if the list is closed
    routes: Table | None = None  # the table in which the first noun's qualifier is looked up
    prepositions: tuple[str, ...] = ("from",)
    # The second noun is a value, a repository, one of `places`, or a label unless a variable has that name.
    # A `variable` is a name that the verb changes.
    target: Literal["value", "repository", "place", "label", "variable"] = "value"
    places: tuple[str, ...] = ()  # second nouns that are no variables, such as `console`
    wrappers: tuple[str, ...] = ()  # such as `file`, for `<file: variable>` and `<file: "text">`
    follows: Callable[[Any, str], Any] | None = None  # reads a field of the second noun, if not as usual


class Scope(Struct, frozen=True):
    """The further names that a verb binds, and the feature sets that it runs."""

    also_binds: tuple[str, ...] = ()
    calls: Literal["Action", "Entry"] | None = None  # runs the set that its verb, or its second noun, names
    supplies: tuple[str, ...] = ()  # names that the handlers of its kind are given


class Entry(Struct, frozen=True, kw_only=True):
    """`run(value, call)` gets the statement's object, and returns its result. It may be async.

    The decorators of a `Registry` take these fields as keywords, and those of `Clauses`, `Nouns` and `Scope`.
    """

    name: str
    run: Callable[..., Any]
    doc: str = ""
    example: str = ""
    aliases: tuple[str, ...] = ()
    spelling: str | None = None  # a pattern for names that hold a number, such as `+3d`
    by_name: bool = True  # whether a result that is named after this operation selects it
    uses: tuple[Use, ...] = ()
    uses_of: Callable[[Action], tuple[Use, ...]] | None = None  # if they depend on the statement
    clauses: Clauses = Clauses()
    nouns: Nouns = Nouns()
    scope: Scope = Scope()

    def changed_name(self, action: Action) -> Reference | None:
        """The name to which a statement with this verb gives a new value, though it may have one."""
        if self.nouns.target == "variable":
            node = action.object
        elif self.nouns.result in ("rebinds", "configures"):
            node = action.result
        else:
            return None
        return node if type(node) is Reference else None


def _entry(name: str, function: Callable[..., Any], traits: dict[str, Any]) -> Entry:
    own = {"doc": " ".join((function.__doc__ or "").split()), **traits}
    for field, group in (("clauses", Clauses), ("nouns", Nouns), ("scope", Scope)):
        own[field] = group(**{key: own.pop(key) for key in group.__struct_fields__ if key in own})
    return Entry(name=name, run=function, **own)


class Registry:
    def __init__(self) -> None:
        self.plugins: list[str | Registry | None] = []  # where further entries came from; None if installed
        self.tables: dict[Table, dict[str, Entry]] = {"verb": {}, "qualifier": {}, "operation": {}}
        self.transports: list[Callable[[Any], Any]] = []
        self.formats: dict[str, Format] = {}  # beyond the built-in ones

    def format(self, extension: str) -> Callable[[Function], Function]:
        """Register a function `write(records, file)`, or a class with that method, `read(file)` or both."""
        from aro.files.formats.custom import custom_format

        if not (isinstance(extension, str) and re.fullmatch(r"\.?[A-Za-z0-9]+", extension)):
            raise AroError("a format is named by its extension", 'Write it as in @registry.format("ext").')
        name = extension.removeprefix(".").lower()

        def register(definition: Function) -> Function:
            self.add_format(name, custom_format(name, definition))
            return definition

        return register

    def add_format(self, name: str, added: Format) -> None:
        if name in self.formats:
            raise AroError(f"there is already a format named `{name}`", "Choose another name.")
        self.formats[name] = added

    def transport(self, wrap: Function) -> Function:
        """Register a function that takes the inner httpx transport, and returns the one to use instead."""
        self.transports.append(wrap)
        return wrap

    def verb(self, name: str, **traits: Any) -> Callable[[Function], Function]:
        return self._decorator("verb", name, traits)

    def qualifier(self, name: str, **traits: Any) -> Callable[[Function], Function]:
        return self._decorator("qualifier", name, traits)

    def operation(self, name: str, **traits: Any) -> Callable[[Function], Function]:
        return self._decorator("operation", name, traits)

    def _decorator(self, table: Table, name: str, traits: dict[str, Any]) -> Callable[[Function], Function]:
        def register(function: Function) -> Function:
            self.add(table, _entry(name, function, traits))
            return function

        return register

    def add(self, table: Table, entry: Entry) -> None:
        for name in (entry.name, *entry.aliases):
            key = name.lower() if table == "verb" else name
            if key in self.tables[table]:
                raise AroError(
                    f"there is already a {_TABLE_NAMES[table]} named `{name}`", "Choose another name."
                )
            self.tables[table][key] = entry

    def include(self, other: "Registry") -> None:
        self.transports += other.transports
        for name, added in other.formats.items():
            self.add_format(name, added)
        for table in other.tables:
            for entry in other.entries(table):
                self.add(table, entry)

    def entries(self, table: Table) -> Iterator[Entry]:
        return iter({id(entry): entry for entry in self.tables[table].values()}.values())

    def find(self, table: Table, name: str) -> Entry:
        entries = self.tables[table]
        if entry := entries.get(name.lower() if table == "verb" else name):
            return entry
        for entry in entries.values():
            if entry.spelling and re.fullmatch(entry.spelling, name):
                return entry
        if (meant := OPERATION_SYNONYMS.get(name)) and meant in entries:
            raise AroError(f"unknown {_TABLE_NAMES[table]} `{name}`", f"Did you mean `{meant}`?")
        names = [name for entry in entries.values() for name in (entry.name, *entry.aliases)]
        hint = suggest(name, names, "`{}`", most=40 if table == "qualifier" else 0)
        everything = ", ".join(sorted(entry.name for entry in self.entries(table)))
        raise AroError(f"unknown {_TABLE_NAMES[table]} `{name}`", hint or f"Choose from: {everything}.")

    def route(self, action: Action, verb: Entry) -> list[Entry]:
        """What a statement runs: its verb, or the entries that its qualifier names, from left to right."""
        result, operations = action.result, self.tables["operation"]
        if not verb.nouns.routes or type(result) is not Reference:
            return [verb]
        computes = verb.nouns.routes == "operation"
        if not result.qualifier:
            named = operations.get(result.name) if computes else None
            selects = action.article and type(action.object) is Reference
            return [named if named and named.by_name and selects else verb]
        first, *rest = result.qualifier.text.split("|")
        # `Length` is a misspelling of an operation; `Decimal` is a type.
        if computes and not rest and first[:1].isupper() and first.lower() not in operations:
            return [verb]
        return [self.find(verb.nouns.routes, name) for name in (first, *rest)]

    def shape(self, stages: list[Entry]) -> Shape | None:
        """What the `with` clause that these entries share may hold."""
        if (
            len(stages) > 1
            and len(parts := [s.clauses.takes for s in stages if type(s.clauses.takes) is Options]) > 1
        ):
            return Shared(parts)
        for stage in stages:
            if stage.clauses.takes:
                return stage.clauses.takes.knowing(self.tables["operation"])
        return None
