"""A page, or chosen parts of it, as nested plain data."""

from aro.errors import AroError
from aro.html.document import Node
from aro.html.element import TEXT, children_of
from aro.html.xml_tree import attributes_of, name_of
from aro.values import Value

MAX_LEVELS = 100  # Values are printed and stored by recursion.


def tree(scope: Node, kept: list[Node] | None) -> list[Value]:
    """The outermost nodes of `kept`, or of all. Each of the others hangs from its nearest kept ancestor."""
    wanted = None if kept is None else {node.mem_id for node in kept}
    outermost: list[Value] = []
    pending = [(scope, outermost, 1)]
    while pending:
        node, siblings, level = pending.pop()
        if not node.is_document_node and (wanted is None or node.mem_id in wanted):
            if node.is_text_node:
                siblings.append({"name": TEXT, "text": node.text_content})
                continue
            if level > MAX_LEVELS:
                hint = "Keep fewer tags with `{ tags: [...] }`, or use Visit, which takes any depth."
                raise AroError(f"the tree would be more than {MAX_LEVELS} levels deep", hint)
            children: list[Value] = []
            siblings.append({"name": name_of(node), "attributes": attributes_of(node), "children": children})
            siblings, level = children, level + 1
        pending += [(child, siblings, level) for child in children_of(node)][::-1]
    return outermost
