"""Finds the names whose lists need not be loaded whole, because of how the program reads them."""

from aro.partial_reads import measured, measures_object
from aro.program import Program
from aro.registry import Registry
from aro.syntax.nodes import Action, ForEach, Node, Reference, walk


def lazy_names(program: Program, registry: Registry) -> tuple[set[str], set[str]]:
    """The names that only `for each` reads, and those of which only the size or an end is read."""
    looped: set[str] = set()
    sized: set[str] = set()
    whole: set[str] = set()
    for feature_set in program.feature_sets:
        bound: set[str] = set()
        read: set[str] = set()
        roles: dict[int, set[str]] = {}  # by id of node; a parent is walked before its children

        def assign(node: Node | None, role: set[str], roles: dict[int, set[str]] = roles) -> None:
            if type(node) is Reference and not node.qualifier:
                roles[id(node)] = role

        for node in walk(feature_set):
            if type(node) is ForEach:
                assign(node.items, looped)
            elif type(node) is Action:
                verb = registry.find("verb", node.verb.text)
                if verb.nouns.result == "binds":
                    roles[id(node.result)] = bound
                elif verb.nouns.result not in ("reads", "mentions", "keeps"):
                    roles[id(node.result)] = whole
                if measures_object(node, registry.route(node, verb)[0]):
                    assign(node.object, sized)
                # A qualifier may name a variable, as in <url: list> and `Store <copy: list>`.
                for noun in (node.object, node.result):
                    if type(noun) is Reference and noun.qualifier:
                        in_result = noun is node.result and verb.nouns.result != "binds"
                        if in_result or noun.name in verb.nouns.wrappers:
                            whole.add(noun.qualifier.text.partition(".")[0])
            elif type(node) is Reference:
                role = roles.get(id(node), sized if measured(node) else whole)
                role.add(node.name)
                read.add(node.name)
            else:
                assign(measured(node), sized)
        whole |= read - bound  # another feature set's, which may run in another process
    return looped - sized - whole, sized - looped - whole
