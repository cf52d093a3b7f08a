"""Checks every feature set, then what they expect of each other."""

from collections import defaultdict

from aro.check import left_out
from aro.check.blocks import Blocks
from aro.check.facts import Facts
from aro.check.names import Names
from aro.diagnostics import Diagnostic, nearest, suggest
from aro.program import BUILT_IN, END, FAILURE, START, Program, role, spelled
from aro.registry import Entry, Registry
from aro.syntax.nodes import Action, FeatureSet, Reference

# What a role is given. A set may still bind these names itself.
_GIVEN = {"Handler": {"event"}, "Observer": {"event"}, "Action": {"input"}, END: {"shutdown"}}
# Whose names a role can see.
_CALLERS = {
    "Entry": ("Test",),
    "Handler": ("Entry", "Test"),
    "Observer": ("Entry",),
    "Action": ("Entry", "Handler", "Observer", "Action", "Test"),
}
_SUGGESTIONS = 20  # each costs a search of all names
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
    tested: set[str] = set()
    for blocks in checked:
        for action, verb, in_loop in blocks.linked:
            if verb.calls:
                _check_call(action, verb, blocks.names, program)
                tested.add(getattr(action.object, "name", ""))
            elif type(action.result) is Reference:
                _check_kind(action, action.result.name, verb, blocks.names, program)
                given = supplied.setdefault(action.result.name, set())
                given.update(verb.supplies)
                if verb.result == "kind" and not verb.uses:  # its handlers run in place, as Visit's do
                    given.update(blocks.names.ever, ["response"])
            if "crawl" in verb.uses:
                facts.crawls += 2 if in_loop or role(blocks.names.feature_set)[0] != "Entry" else 1
    facts.handler_uses = _uses_of_handlers(checked)
    # To wake an observer or keep within a limit, Store has to look at what is there.
    if program.roles["Observer"] or "limit" in facts.uses:
        facts.handler_uses.add("read")
    shared = _shared_names(checked)
    for blocks in checked:
        part, subject = role(blocks.names.feature_set)
        for node in blocks.names.updated if part in ("Handler", "Observer", "Action") else ():
            if node.name in shared["Entry"]:
                message = f"this changes only the {part.lower()}'s own <{node.name}>, not the entry set's"
                hint = "To collect or count across feature sets, Store into a repository."
                facts.warnings.append(Diagnostic(message, node.span, hint, "warning"))
        if "response" in supplied.get(subject, ()) and "store" not in facts.uses:
            _warn_of_lost_returns(blocks.names.feature_set, facts)
        if blocks.names.unknown:
            # A handler that nothing names is reported as such, not through each name that it reads.
            given = supplied.get(subject, {"response", "element"} if subject != FAILURE else set())
            visible = _visible(blocks.names.feature_set, shared)
            _report_unknown(blocks.names, [*visible, given if part == "Handler" else set()])
    _check_headers(program, facts)
    facts.problems = list(dict.fromkeys(facts.problems))
    for kind, (first, *_) in program.roles["Handler"].items():
        if kind in left_out.HANDLERS and kind not in supplied:
            facts.problems.append(Diagnostic(left_out.refusal(left_out.HANDLERS[kind]), first.span))
        elif (
            kind not in supplied and kind not in tested and kind != FAILURE and not kind.endswith(" Evicted")
        ):
            hint = (
                f"Name it in a Crawl, Follow, Visit or Emit, as in: Follow the <{kind}> from the <response>."
            )
            facts.warnings.append(
                Diagnostic(f"nothing runs the `{kind} Handler`", first.span, hint, "warning")
            )
    order = {id(script.span.source): index for index, script in enumerate(program.scripts)}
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


def _check_call(action: Action, verb: Entry, names: Names, program: Program) -> None:
    if verb.calls == "Entry":
        name = getattr(action.object, "name", action.object.span.text)
        if not program.named(name) and not program.playing("Handler", name):
            hint = suggest(name, (spelled(found.name) for found in program.feature_sets), "<{}>", most=10)
            names.report(f"no feature set is named `{name}`", action.object, hint)
        return
    name = action.verb.text.partition(".")[2]
    called = program.playing("Action", name)
    if not called:
        hint = suggest(name, program.roles["Action"], "`Application.{}`") or "Add one: (Name: Action) { ... }"
        names.report(f"no action is named `{name}`", action.verb, hint)
    elif action.preposition.text == "from" and len(called[0].takes) != 1:
        hint = "Pass an object with `with { ... }`, or put `takes <name>` in the action's header."
        names.report(
            f"`from` needs an action that takes one value, and `{name}` does not", action.object, hint
        )


def _check_kind(action: Action, kind: str, verb: Entry, names: Names, program: Program) -> None:
    if verb.result == "kind" and not program.playing("Handler", kind):
        similar = nearest(kind, program.roles["Handler"])
        hint = f"Did you mean <{similar}>?" if similar else f"Add one: (Read it: {kind} Handler) {{ ... }}"
        if any(each.activity == kind for each in program.feature_sets):
            hint = f"End that feature set's header with `{kind} Handler`, not just `{kind}`."
        names.report(f"no `{kind} Handler` is there to take what {verb.name} finds", action.result, hint)
    if "follow" in verb.uses and role(names.feature_set)[0] == "Entry":
        names.report(
            "Follow belongs in a handler", action.verb, "Start with Crawl here; its handlers Follow."
        )


def _warn_of_lost_returns(handler: FeatureSet, facts: Facts) -> None:
    for node in handler.body:
        if type(node) is Action and node.verb.text == "Return" and node.preposition.text == "with":
            hint = "To keep it, write: Store the <record> into the <record-repository>."
            facts.warnings.append(
                Diagnostic("what a handler returns is not kept", node.span, hint, "warning")
            )


def _uses_of_handlers(checked: list[Blocks]) -> set[str]:
    """With those of the actions that they call, at any remove."""
    roles = [(*role(blocks.names.feature_set), blocks) for blocks in checked]
    uncalled = {name: blocks for part, name, blocks in roles if part == "Action"}
    reached = [blocks for part, _, blocks in roles if part == "Handler"]
    for blocks in reached:
        called = {action.verb.text.partition(".")[2] for action, verb, _ in blocks.linked if verb.calls}
        reached += [uncalled.pop(name) for name in called & uncalled.keys()]
    return set().union(*(blocks.names.uses for blocks in reached))


def _shared_names(checked: list[Blocks]) -> defaultdict[str, set[str]]:
    """All names that are bound, by the role of their set; and those published, by its activity."""
    shared: defaultdict[str, set[str]] = defaultdict(set)
    for blocks in checked:
        feature_set = blocks.names.feature_set
        shared[role(feature_set)[0]].update(blocks.names.ever)
        shared[f"in {feature_set.activity}"].update(blocks.published)
    return shared


def _visible(feature_set: FeatureSet, shared: defaultdict[str, set[str]]) -> list[set[str]]:
    """The names that other feature sets may supply to this one."""
    part, _ = role(feature_set)
    callers = () if feature_set.name == START else _CALLERS.get(part, ())
    return [
        _GIVEN.get(part, set()),
        shared[f"in {feature_set.activity}"],
        *(shared[each] for each in callers),
    ]


def _report_unknown(names: Names, visible: list[set[str]]) -> None:
    unknown = [node for node in names.unknown if not any(node.name in group for group in visible)]
    for index, node in enumerate(unknown):
        name = node.name
        if name in left_out.NAMES:
            names.report(left_out.refusal(left_out.NAMES[name]), node)
            continue
        if name in names.ever:
            line = names.ever[name].line
            later = names.ever[name].start > node.span.start or line == node.span.line
            hint = f"It is bound {'only later,' if later else 'only inside the loop or case'} on line {line}."
        elif name in _WHERE_GIVEN:
            hint = f"<{name}> is given to {_WHERE_GIVEN[name]}."
        elif similar := index < _SUGGESTIONS and nearest(name, BUILT_IN.union(names.ever, *visible)):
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
