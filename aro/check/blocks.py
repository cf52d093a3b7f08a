"""Checks the statements of one feature set, in order."""

from collections.abc import Iterator
from contextlib import contextmanager

from aro.check import common_mistakes
from aro.check.actions import check_action
from aro.check.names import Names
from aro.errors import Span
from aro.registry import Entry, Registry
from aro.syntax.nodes import (
    Action,
    Block,
    Break,
    ForEach,
    ForRange,
    Match,
    Pipeline,
    Publish,
    Reference,
    Statement,
    While,
)


class Blocks:
    def __init__(self, names: Names, registry: Registry) -> None:
        self.names = names
        self._registry = registry
        self._loops: list[str] = []
        self._shared: set[str] = set()  # names that the iterations of a parallel loop share
        self.linked: list[tuple[Action, Entry, bool]] = []  # with whether it is in a loop
        self.published: set[str] = set()

    def block(self, block: Block) -> None:
        for statement in block:
            if type(statement) is Action:
                self._action(statement)
            else:
                self._control(statement)

    def _action(self, action: Action) -> None:
        again = "while" in self._loops
        verb = check_action(action, self.names, self._registry, again=again)
        if verb is None:
            return
        if verb.nouns.result in ("kind", "event") or verb.scope.calls:
            self.linked.append((action, verb, bool(self._loops)))
        if "parallel" not in self._loops:
            return
        changed = action.result if again and verb.nouns.result == "binds" else verb.changed_name(action)
        if "crawl" in verb.uses:
            hint = "Give Crawl the whole list: it works on many pages at once by itself."
            self.names.report("Crawl cannot be used in a parallel loop", action.verb, hint)
        elif type(changed) is Reference and changed.name in self._shared:
            hint = "Store each iteration's result in a repository, and Retrieve them after the loop."
            self.names.report(
                f"the iterations of a parallel loop cannot change <{changed.name}>", changed, hint
            )

    def _control(self, statement: Statement) -> None:
        names = self.names
        match statement:
            case Pipeline():
                self.block(statement.stages)
            case Match():
                self._match(statement)
            case ForEach():
                names.expression(statement.items)
                with self._loop("parallel" if statement.parallel else "for"):
                    for word in filter(None, (statement.item, statement.index)):
                        names.bind(word.text, word)
                    names.expression(statement.where)
                    common_mistakes.check_quoted_fields(statement, names)
                    self.block(statement.body)
            case ForRange():
                names.expression(statement.start)
                names.expression(statement.stop)
                with self._loop("for"):
                    names.bind(statement.item.text, statement.item)
                    self.block(statement.body)
            case While():
                names.expression(statement.condition)
                with self._loop("while"):
                    self.block(statement.body)
            case Break():
                names.expression(statement.when)
                if self._loops[-1:] in ([], ["parallel"]):
                    where = "a parallel loop" if self._loops else "anything but a loop"
                    names.report(f"`break` cannot leave {where}", statement, "Return ends the feature set.")
            case Publish():
                names.expression(statement.value)
                names.bind(statement.alias.text, statement.alias, again=True)
                names.use("publish", statement)
                self.published.add(statement.alias.text)

    def _match(self, statement: Match) -> None:
        names = self.names
        names.expression(statement.subject)
        certain, names.certain = names.certain, False
        before = len(names.bound)
        bound_in_cases: dict[str, Span] = {}
        for case in statement.cases:
            names.expression(case.pattern)
            names.expression(case.where)
            self.block(case.body)
            bound_in_cases.update(names.bound.popitem() for _ in range(len(names.bound) - before))
        names.bound |= bound_in_cases
        names.certain = certain

    @contextmanager
    def _loop(self, kind: str) -> Iterator[None]:
        names = self.names
        before, certain, shared = len(names.bound), names.certain, self._shared
        if kind == "parallel":
            self._shared = set(names.bound)
        names.certain = False
        self._loops.append(kind)
        yield
        self._loops.pop()
        names.certain, self._shared = certain, shared
        while kind != "while" and len(names.bound) > before:
            names.perhaps.discard(names.bound.popitem()[0])
