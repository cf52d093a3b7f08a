"""Checks every feature set, then what they expect of each other."""

from aro.check import left_out
from aro.check.analysis import Analysis
from aro.check.blocks import Blocks
from aro.check.lazy_names import lazy_names
from aro.check.names import Names
from aro.check.reach import uses_of_handlers
from aro.check.sharing import check_shared_names
from aro.errors import Diagnostic, nearest, suggest
from aro.program import FAILURE, START, Program, follows_with, role, spelled
from aro.registry import Entry, Registry
from aro.syntax.nodes import Action, FeatureSet, Reference


def check(program: Program, registry: Registry, prompt: FeatureSet | None = None) -> Analysis:
    """`prompt` is the set typed at the REPL, whose names may be bound again, and read by later input."""
    analysis = Analysis()
    checked = [
        _check_set(Names(analysis, program, feature_set, rebinds=feature_set is prompt), registry)
        for feature_set in program.feature_sets
    ]
    supplied, tested = _check_links(checked, program)
    analysis.handler_uses = uses_of_handlers(checked, program, analysis)
    check_shared_names(checked, supplied)
    for names in (blocks.names for blocks in checked):
        if "response" in supplied.get(role(names.feature_set)[1], ()) and "store" not in analysis.uses:
            _warn_of_lost_returns(names)
    _check_headers(program, analysis)
    _check_attach_with_once(program, analysis)
    _check_idle_handlers(program, supplied, tested, analysis)
    if not (analysis.problems or prompt):
        analysis.only_looped, analysis.only_measured = lazy_names(program, registry)
    order = {id(script.span.source): index for index, script in enumerate(program.scripts)}
    analysis.problems = sorted(
        dict.fromkeys(analysis.problems),
        key=lambda found: (order[id(found.span.source)], found.span.start) if found.span else (0, 0),
    )
    return analysis


def _check_set(names: Names, registry: Registry) -> Blocks:
    feature_set = names.feature_set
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


def _check_links(checked: list[Blocks], program: Program) -> tuple[dict[str, set[str]], set[str]]:
    """Gives the names that each kind of handler is given, and the sets that tests run."""
    supplied: dict[str, set[str]] = {}
    tested: set[str] = set()
    for blocks in checked:
        names = blocks.names
        for action, verb, in_loop in blocks.linked:
            if verb.scope.calls:
                _check_call(action, verb, names, program)
                tested.add(getattr(action.object, "name", ""))
            elif type(action.result) is Reference:
                _check_kind(action, action.result.name, verb, names, program)
                given = supplied.setdefault(action.result.name, set())
                given.update(verb.scope.supplies)
                if verb.nouns.result == "kind" and not verb.uses:  # its handlers run in place, as Visit's do
                    given.update(names.ever, ["response"])
            if "crawl" in verb.uses:
                names.analysis.crawls += 2 if in_loop or role(names.feature_set)[0] != "Entry" else 1
    return supplied, tested


def _check_call(action: Action, verb: Entry, names: Names, program: Program) -> None:
    if verb.scope.calls == "Entry":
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
    if verb.nouns.result == "kind" and not program.playing("Handler", kind):
        similar = nearest(kind, program.roles["Handler"])
        hint = f"Did you mean <{similar}>?" if similar else f"Add one: (Read it: {kind} Handler) {{ ... }}"
        if any(each.activity == kind for each in program.feature_sets):
            hint = f"End that feature set's header with `{kind} Handler`, not just `{kind}`."
        names.report(f"no `{kind} Handler` is there to take what {verb.name} finds", action.result, hint)
    if "follow" in verb.uses and role(names.feature_set)[0] == "Entry":
        names.report(
            "Follow belongs in a handler", action.verb, "Start with Crawl here; its handlers Follow."
        )


def _check_idle_handlers(
    program: Program, supplied: dict[str, set[str]], tested: set[str], analysis: Analysis
) -> None:
    for kind, (first, *_) in program.roles["Handler"].items():
        if kind in supplied:
            continue
        if kind in left_out.HANDLERS:
            analysis.problems.append(Diagnostic(left_out.refusal(left_out.HANDLERS[kind]), first.span))
        elif kind not in tested and kind != FAILURE and not kind.endswith(" Evicted"):
            message = f"nothing runs the `{kind} Handler`"
            hint = (
                f"Name it in a Crawl, Follow, Visit or Emit, as in: Follow the <{kind}> from the <response>."
            )
            analysis.warnings.append(Diagnostic(message, first.span, hint, "warning"))


def _warn_of_lost_returns(handler: Names) -> None:
    for node in handler.feature_set.body:
        if type(node) is Action and node.verb.text == "Return" and node.preposition.text == "with":
            hint = "To keep it, write: Store the <record> into the <record-repository>."
            handler.warn("what a handler returns is not kept", node, hint)


def _check_attach_with_once(program: Program, analysis: Analysis) -> None:
    if (span := analysis.handler_uses.get("attach")) and follows_with(program, "once"):
        message = "Attach does not go with `once`: a page that is skipped would attach nothing"
        hint = "Pass the row to its page with `carry`. There, Merge it with the details and Store the result."
        analysis.problems.append(Diagnostic(message, span, hint))


def _check_headers(program: Program, analysis: Analysis) -> None:
    actions = program.roles["Action"].values()
    for sets in [program.playing("Entry", START), *actions]:
        for repeated in sets[1:]:
            hint = f"The first is at {sets[0].span}."
            analysis.problems.append(Diagnostic(f"`{repeated.name}` is defined twice", repeated.span, hint))
