"""Checks every feature set, then what they expect of each other."""

from aro.check.blocks import Blocks
from aro.check.facts import Facts
from aro.check.names import BUILT_IN, Names
from aro.diagnostics import Diagnostic, nearest
from aro.program import END, FAILURE, START, Program, role
from aro.registry import Entry, Registry
from aro.syntax.nodes import Action, FeatureSet, Reference

# What a role is given. A set may still bind these names itself.
_GIVEN = {"Handler": {"event"}, "Observer": {"event"}, "Action": {"input"}, END: {"shutdown"}}
_WHERE_GIVEN = {
    "response": "a handler that a Crawl or Follow names. Elsewhere, Request one first",
    "element": "a handler that a Visit names",
    "event": "a handler or an observer",
    "input": "an action",
}


def check(program: Program, registry: Registry) -> Facts:
    facts = Facts()
    checked = [_check_set(feature_set, registry, facts) for feature_set in program.feature_sets]
    supplied: dict[str, set[str]] = {}  # by kind of handler
    for blocks in checked:
        for action, verb, in_loop in blocks.linked:
            _check_link(action, verb, blocks.names, program)
            if type(action.result) is Reference:
                supplied.setdefault(action.result.name, set()).update(verb.supplies)
            if "crawl" in verb.uses:
                facts.crawls += 2 if in_loop or role(blocks.names.feature_set)[0] != "Entry" else 1
    for blocks in checked:
        part, subject = role(blocks.names.feature_set)
        facts.handlers_read_state |= blocks.names.reads_state and part in ("Handler", "Observer", "Action")
        if blocks.names.unknown:
            # A handler that nothing names is reported as such, not through each name that it reads.
            given = supplied.get(subject, {"response", "element"} if subject != FAILURE else set())
            _report_unknown(blocks.names, _visible(blocks, checked) | (given if part == "Handler" else set()))
    _check_headers(program, facts)
    for kind, (first, *_) in program.roles["Handler"].items():
        if kind not in supplied and kind != FAILURE:
            hint = f"Hand it pages, as in: Follow the <{kind}> from the <response>."
            facts.warnings.append(
                Diagnostic(f"nothing runs the `{kind} Handler`", first.span, hint, "warning")
            )
    order = {id(script.span.source): index for index, script in enumerate(program.scripts)}
    facts.problems = list(dict.fromkeys(facts.problems))
    facts.problems.sort(
        key=lambda found: (order[id(found.span.source)], found.span.start) if found.span else (0, 0)
    )
    return facts


def _check_set(feature_set: FeatureSet, registry: Registry, facts: Facts) -> Blocks:
    names = Names(facts, feature_set, {taken.name: taken.span for taken in feature_set.takes})
    part, _ = role(feature_set)
    if part == "Entry":
        for taken in feature_set.takes:
            names.parameter(taken.name, taken)
    elif feature_set.takes and part != "Action":
        hint = "Read a flag here with <parameter: name>."
        names.report("only the entry set or an action `takes` a value", feature_set.takes[0], hint)
    names.expression(feature_set.guard)
    blocks = Blocks(names, registry)
    blocks.block(feature_set.body)
    return blocks


def _check_link(action: Action, verb: Entry, names: Names, program: Program) -> None:
    part, _ = role(names.feature_set)
    if type(action.result) is not Reference:
        return
    kind = action.result.name
    if not program.playing("Handler", kind):
        similar = nearest(kind, program.roles["Handler"])
        hint = (
            f"Did you mean <{similar}>?" if similar else f"Add one: (Read a page: {kind} Handler) {{ ... }}"
        )
        names.report(f"no `{kind} Handler` is there to take what {verb.name} finds", action.result, hint)
    if "follow" in verb.uses and part == "Entry":
        names.report(
            "Follow belongs in a handler", action.verb, "Start with Crawl here; its handlers Follow."
        )


def _visible(blocks: Blocks, checked: list[Blocks]) -> set[str]:
    """The names that other feature sets may supply to this one."""
    own = blocks.names.feature_set
    part, _ = role(own)
    visible = set(_GIVEN.get(part, ()))
    for other in checked:
        theirs = other.names.feature_set
        their_part, _ = role(theirs)
        if other is blocks:
            continue
        if theirs.activity == own.activity:
            visible |= other.published
        if (
            part == "Action"
            or (part in ("Handler", "Observer") and their_part == "Entry")
            or (part == "Entry" and own.name != START and their_part == "Test")
        ):
            visible.update(other.names.ever)
    return visible


def _report_unknown(names: Names, visible: set[str]) -> None:
    for node, bound in names.unknown:
        name = node.name
        if name in visible:
            continue
        if name in names.ever:
            line = names.ever[name].line
            later = names.ever[name].start > node.span.start or line == node.span.line
            hint = f"It is bound {'only later,' if later else 'only inside the loop or case'} on line {line}."
        elif name in _WHERE_GIVEN:
            hint = f"<{name}> is given to {_WHERE_GIVEN[name]}."
        elif similar := nearest(name, {*bound, *visible, *BUILT_IN}):
            hint = f"Did you mean <{similar}>?"
        elif node.bare:
            hint = f'If this is text, put it in quotes: "{name}".'
        else:
            hint = f"Bind it first. If it is a flag, write `takes <{name}>` in the entry set's header."
        names.report(f"unknown name <{name}>", node, hint)


def _check_headers(program: Program, facts: Facts) -> None:
    actions = program.roles["Action"].values()
    for sets in [program.playing("Entry", START), *actions]:
        for repeated in sets[1:]:
            hint = f"The first is at {sets[0].span}."
            facts.problems.append(Diagnostic(f"`{repeated.name}` is defined twice", repeated.span, hint))
