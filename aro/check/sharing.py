"""Checks the names that a feature set reads or changes, but does not bind itself."""

from collections import defaultdict

from aro.check import left_out
from aro.check.blocks import Blocks
from aro.check.names import Names
from aro.errors import nearest
from aro.program import BUILT_IN, END, FAILURE, START, role

# What a role is given. A set may still bind these names itself.
GIVEN = {"Handler": {"event"}, "Observer": {"event"}, "Action": {"input"}, END: {"shutdown"}}
# Whose names a role can see.
CALLERS = {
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


def check_shared_names(checked: list[Blocks], supplied: dict[str, set[str]]) -> None:
    """`supplied` holds the names that each kind of handler is given."""
    bound: defaultdict[str, set[str]] = defaultdict(set)  # by role
    published: defaultdict[str, set[str]] = defaultdict(set)  # by activity
    for blocks in checked:
        feature_set = blocks.names.feature_set
        bound[role(feature_set)[0]].update(blocks.names.ever)
        published[feature_set.activity].update(blocks.published)
    for names in (blocks.names for blocks in checked):
        feature_set = names.feature_set
        part, subject = role(feature_set)
        callers = () if feature_set.name == START else CALLERS.get(part, ())
        visible = [
            GIVEN.get(part, set()),
            published[feature_set.activity],
            *(bound[each] for each in callers),
        ]
        if part == "Handler":
            # A handler that nothing names is reported as such, not through each name that it reads.
            visible.append(supplied.get(subject, {"response", "element"} if subject != FAILURE else set()))
        _report_unknown(names, visible)
        for node in names.updated if part in ("Handler", "Observer", "Action") else ():
            if node.name in bound["Entry"]:
                message = f"this changes only the {part.lower()}'s own <{node.name}>, not the entry set's"
                names.warn(message, node, "To collect or count across feature sets, Store into a repository.")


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
