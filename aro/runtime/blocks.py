"""Turns blocks, loops, `match` and `when` into steps."""

import asyncio
from collections.abc import Iterable, Iterator
from itertools import count, islice

from aro.errors import AroError
from aro.files.rows import Rows
from aro.registry import Registry
from aro.runtime.actions import Step, compile_action
from aro.runtime.expressions import Evaluate, compile_expression
from aro.runtime.frame import Broke, Frame
from aro.runtime.operators import matches
from aro.runtime.trace import Trace
from aro.syntax import nodes
from aro.values import ROUND_DOWN, Value, describe, listed

PARALLEL_PASSES = 16
_PAUSE_MASK = 4095  # a long loop yields to the event loop this often


async def perform(steps: Iterable[Step], frame: Frame) -> None:
    for step in steps:
        if pending := step(frame):
            await pending


class Blocks:
    def __init__(self, registry: Registry, trace: Trace | None, *, again: bool = False) -> None:
        self._trace = trace
        self._registry = registry
        self._again = again  # inside `while`, names may be rebound

    def compile(self, block: nodes.Block) -> list[Step]:
        return [self._statement(statement) for statement in block]

    def _statement(self, node: nodes.Statement) -> Step:
        match node:
            case nodes.Action():
                return compile_action(node, self._registry, again=self._again, trace=self._trace)
            case nodes.Pipeline():
                stages = self.compile(node.stages)
                return lambda frame: perform(stages, frame)
            case nodes.Match():
                return self._match(node)
            case nodes.ForEach():
                return self._for(node, _items(node.items))
            case nodes.ForRange():
                start, stop = _bound(node.start), _bound(node.stop)
                each = nodes.ForEach(node.span, node.item, None, node.stop, None, node.body)
                return self._for(each, lambda frame: range(start(frame), stop(frame)))
            case nodes.While():
                return self._while(node)
            case nodes.Break():
                return _break(compile_expression(node.when) if node.when else None)
            case nodes.Publish():
                return _publish(node.alias.text, compile_expression(node.value))

    def _match(self, node: nodes.Match) -> Step:
        subject = compile_expression(node.subject)
        cases = [
            (
                compile_expression(case.pattern) if case.pattern else None,
                compile_expression(case.where) if case.where else None,
                self.compile(case.body),
            )
            for case in node.cases
        ]

        async def step(frame: Frame) -> None:
            value = subject(frame)
            for pattern, where, body in cases:
                if (not pattern or _fits(value, pattern(frame))) and (not where or where(frame)):
                    return await perform(body, frame)
            return None

        return step

    def _for(self, node: nodes.ForEach, items: Evaluate) -> Step:
        item, index = node.item.text, node.index.text if node.index else None
        where = compile_expression(node.where) if node.where else None
        body = self.compile(node.body)
        changed = self._rebound(node.body)

        async def passes(frame: Frame, numbered: Iterator[tuple[int, Value]]) -> None:
            variables = frame.variables
            # An inherited name that the body changes must outlast each iteration.
            variables.update({name: frame.lookup(name) for name in changed if frame.knows(name)})
            outer = len(variables)
            for position, variables[item] in numbered:
                if position & _PAUSE_MASK == _PAUSE_MASK:
                    await frame.run.pause()
                if index:
                    variables[index] = position
                try:
                    if not where or where(frame):
                        for step in body:
                            if pending := step(frame):
                                await pending
                except Broke:
                    break
                finally:
                    while len(variables) > outer:  # an iteration's own names are the last ones added
                        variables.popitem()

        async def in_parallel(frame: Frame) -> None:
            values = items(frame)
            numbered = enumerate(values)
            lanes = len(list(islice(values, node.concurrency or PARALLEL_PASSES)))
            try:
                async with asyncio.TaskGroup() as group:
                    for _ in range(lanes):
                        group.create_task(passes(frame.parallel(), numbered))
            except ExceptionGroup as errors:
                raise errors.exceptions[0] from None

        return in_parallel if node.parallel else lambda frame: passes(frame, enumerate(items(frame)))

    def _rebound(self, body: nodes.Block) -> set[str]:
        return {
            changed.name
            for node in nodes.walk(*body)
            if type(node) is nodes.Action
            and (changed := self._registry.find("verb", node.verb.text).changed_name(node))
        }

    def _while(self, node: nodes.While) -> Step:
        condition = compile_expression(node.condition)
        body = Blocks(self._registry, self._trace, again=True).compile(node.body)

        async def step(frame: Frame) -> None:
            try:
                for position in count():
                    if not condition(frame):
                        break
                    if position & _PAUSE_MASK == _PAUSE_MASK:
                        await frame.run.pause()
                    await perform(body, frame)
            except Broke:
                pass

        return step


def _items(node: nodes.Expression) -> Evaluate:
    evaluate = compile_expression(node)

    def items(frame: Frame) -> Iterable[Value]:
        value = evaluate(frame)
        if type(value) is dict:
            hint = "to loop over its fields, Compute its `entries`"
            frame.work.effects.notes.append(f"`for each` at {node.span} took an object as one item ({hint})")
        return value if type(value) is Rows else listed(value)

    return items


def _bound(node: nodes.Expression) -> Evaluate:
    evaluate = compile_expression(node)

    def whole(frame: Frame) -> int:
        value = evaluate(frame)
        if type(value) is int or (type(value) is float and value.is_integer()):
            return int(value)
        hint = ROUND_DOWN if type(value) is float else None
        raise AroError(f"a range needs whole numbers, not {describe(value)}", hint, node.span)

    return whole


def _fits(value: Value, pattern: Value) -> bool:
    if hasattr(pattern, "pattern"):
        return matches(value, pattern)
    return (type(value) is bool) == (type(pattern) is bool) and bool(value == pattern)


def _break(guard: Evaluate | None) -> Step:
    def step(frame: Frame) -> None:
        if not guard or guard(frame):
            raise Broke

    return step


def _publish(alias: str, value: Evaluate) -> Step:
    def step(frame: Frame) -> None:
        frame.run.published[alias] = frame.variables[alias] = value(frame)

    return step
