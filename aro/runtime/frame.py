"""One run of one feature set, and the names that it can see."""

import os
import sys
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from aro.errors import AroError
from aro.program import is_repository
from aro.runtime.operators import equality_hash
from aro.settings import Settings
from aro.store.repositories import Repositories
from aro.store.work import UnitOfWork
from aro.values import Fields, Missing, Value
from aro.values.abridged import Abridged

if TYPE_CHECKING:
    from aro.runtime.run import Run


class Leave(Exception):
    """Control leaves a block early. It is not an error."""


class Returned(Leave):
    def __init__(self, status: str, reason: str, value: Value, *, has_data: bool) -> None:
        self.value = value
        self.has_data = has_data  # whether the value came after `with`
        self.status = status
        self.reason = reason

    def fields(self) -> dict[str, Value]:
        """What was returned, as an object."""
        if not self.has_data:
            return {} if self.value is None else {self.reason: self.value}
        return self.value if type(self.value) is dict else {"value": self.value}


class Broke(Leave):
    pass


def _references(variables: dict[str, Value], name: str) -> int:
    return sys.getrefcount(variables[name])


_HELD_ONCE = _references({"probe": []}, "probe")  # measured, since it depends on the version of Python


class Frame:
    __slots__ = ("caller", "depth", "row", "run", "settings", "variables", "work")

    def __init__(
        self,
        run: "Run",
        variables: dict[str, Value],
        caller: "Frame | None",
        work: UnitOfWork,
        settings: Settings,
    ) -> None:
        self.run = run
        self.variables = variables
        self.caller = caller  # whose names are visible here
        self.work = work
        self.settings = settings
        self.depth: int = caller.depth if caller else 0  # of feature sets that run feature sets
        self.row: Value = None  # the record that a `where` clause is judging

    def below(self, variables: dict[str, Value]) -> "Frame":
        return Frame(self.run, variables, self, self.work, self.settings)

    def parallel(self) -> "Frame":
        twin = Frame(self.run, dict(self.variables), self.caller, self.work, self.settings)
        twin.depth = self.depth
        return twin

    def owner(self, name: str) -> "Frame | None":
        frame: Frame | None = self
        while frame and name not in frame.variables:
            frame = frame.caller
        return frame

    def knows(self, name: str) -> bool:
        return self.owner(name) is not None or name in self.run.published

    def unshared(self, name: str) -> Value:
        """The list or object under a name, ready to be changed in place: a copy, if anything else holds it.

        Copying only then keeps a loop that adds to it linear, while no other name sees the change.
        """
        if name not in self.variables or _references(self.variables, name) > _HELD_ONCE:
            self.variables[name] = self.lookup(name).copy()
        return self.variables[name]

    def lookup(self, name: str) -> Value:
        if owner := self.owner(name):
            return owner.variables[name]
        if name in self.run.published:
            return self.run.published[name]
        if is_repository(name):
            return Repository(name, self).records()
        match name:
            case "parameter":
                return Parameters(self.run.parameters)
            case "env":
                return Environment(self.run)
            case "metrics" if self.run.metrics:
                return self.run.metrics
            case "now":
                self.work.is_repeatable = False
                return datetime.now(UTC)
        hint = f"The statement that binds it did not run. Test for that with `when <{name}> exists`."
        raise Missing(f"<{name}> has no value here", hint)


class Parameters(Fields):
    noun = "the parameters"

    def __init__(self, values: Mapping[str, Value]) -> None:
        self._values = values

    def field(self, name: str) -> Value:
        return self._values.get(name, "")

    def data(self) -> Value:
        return {
            name: value for name, value in self._values.items() if name not in ("cookie", "header", "proxy")
        }


class Environment(Fields):
    noun = "the environment"

    def __init__(self, run: "Run") -> None:
        self._run = run

    def field(self, name: str) -> str:
        value = os.environ.get(name, "")
        self._run.trusted.add(value)
        self._run.console.secrets.add_variable(name, value)
        return value

    def data(self) -> Value:
        raise AroError("the environment is read one name at a time", "Write <env: NAME>.")


class Repository:
    def __init__(self, name: str, frame: Frame) -> None:
        self.name = name
        self._frame = frame

    def held(self) -> Repositories:
        """The state, with this frame's own records in it and this repository's expired ones gone."""
        repositories = self._frame.work.repositories()
        if ttl := self._frame.run.limits.get(self.name, {}).get("ttl"):
            repositories.expire(self.name, ttl)
        return repositories

    @property
    def count(self) -> int:
        return self.held().sizes().get(self.name, 0)

    def records(self) -> list[Value]:
        return [record for _, record in self.held().scan(self.name)]

    def abridged(self) -> Value:
        """Enough for the size, the ends and `contains`, in time that does not grow with the records."""
        if (size := self.count) < 3:
            return self.records()
        scan = self.held().scan
        return Abridged(size, [next(scan(self.name, backwards=end))[1] for end in (False, True)], self._like)

    def _like(self, value: Value) -> Iterator[Value]:
        index = self.held().indexes.on(self.name, "whole", equality_hash)
        return (record for _, record in index.records(equality_hash(value)))
