"""Runs the grammar's LALR tables. Lark computes them, but importing it would slow every start."""

from collections.abc import Callable
from typing import Any

from aro.syntax.tables import Rule, Tables
from aro.syntax.tokens import END, Piece

Build = Callable[[list[Any]], Any]  # from a rule's children to its value


class UnexpectedToken(Exception):
    pass


class Parser:
    """One parse. `builds` holds a function for each of the tables' rules."""

    def __init__(self, tables: Tables, builds: list[Build], start: str) -> None:
        self._tables = tables
        self._builds = builds
        first, self._final = tables.starts[start]
        self._states = [first]
        self._values: list[Any] = []

    @property
    def state(self) -> int:
        return self._states[-1]

    def choices(self) -> dict[str, int]:
        return self._tables.actions[self._states[-1]]

    def feed(self, token: Piece) -> Any:
        """After the last token, gives the start rule's value."""
        return self._advance(token.type, token, self._states, self._values)

    def accepts(self) -> set[str]:
        """The terminals that can really come next. `choices` may hold more, which fail after a reduction."""
        accepted = set()
        for name in filter(str.isupper, self.choices()):
            try:
                self._advance(name, None, list(self._states), None)
            except UnexpectedToken:
                continue
            accepted.add(name)
        return accepted

    def _advance(
        self, terminal: str, token: Piece | None, states: list[int], values: list[Any] | None
    ) -> Any:
        """Without `values`, nothing is built."""
        actions, rules = self._tables.actions, self._tables.rules
        while (action := actions[states[-1]].get(terminal)) is not None:
            if action >= 0:
                states.append(action)
                if values is not None:
                    values.append(token)
                return None
            rule = rules[~action]
            del states[len(states) - rule.size :]
            states.append(actions[states[-1]][rule.origin])
            if values is not None and not rule.is_transparent:
                start = len(values) - rule.size
                values[start:] = [self._builds[~action](_children(rule, values[start:]))]
            if terminal == END and states[-1] == self._final:
                return values[-1] if values else None
        raise UnexpectedToken


def _children(rule: Rule, values: list[Any]) -> list[Any]:
    """Repeats are flattened, and each `[optional]` part that is absent gives None."""
    children: list[Any] = []
    for slot in rule.slots:
        if slot is None:
            children.append(None)
        elif slot >= 0:
            children.append(values[slot])
        elif children:
            children += values[~slot]
        else:
            children = values[~slot]  # not copied, or a long repeat would take quadratic time
    return children
