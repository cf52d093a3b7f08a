"""HTML to Markdown. We reshape a copy of the element into what Markdown can say, and turbohtml writes it."""

import re
from collections.abc import Iterable

import turbohtml
from turbohtml import Markdown

from aro import urls
from aro.html.document import Node
from aro.html.polish import polish
from aro.html.selectors import selector
from aro.html.tables import Row, grid
from aro.html.tags import BLOCKS, TABLE_PARTS, UNSEEN

_STYLE = Markdown(tables=Markdown.Tables(header="detect", cell_blocks="text"))
_DROPPED = sorted(UNSEEN | {"noscript", "svg", "canvas"})
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language|lang|highlight-source|highlight)-(?!default\b|none\b)([\w+#.-]+)"
)
_PAGE_STRUCTURE = "h1, h2, h3, h4, h5, h6, pre, blockquote, ul, ol, form"
# Outside a table, the parser would ignore these tags.
_PARENT_TAG = {"tr": "tbody", "tbody": "table", "thead": "table", "tfoot": "table"}


def to_markdown(node: Node, base: str | None, *, without: Iterable[Node] = ()) -> str:
    """The Markdown for `node`, less the descendants in `without`. With a `base`, links and images are
    absolute.
    """
    copy = _copy(node, without)
    copy.strip_tags(_DROPPED)
    _resolve_targets(copy, base)
    _mark_code(copy)
    _mark_definitions(copy)
    for table in copy.css("table"):
        _fit_table(table)
    return polish(turbohtml.parse(copy.html or "", positions=False).to_markdown(_STYLE))


def _copy(node: Node, without: Iterable[Node]) -> Node:
    """A copy that is detached from the page, inside a `<div>` so that any part of it can be replaced."""
    if node.is_document_node or node.tag == "html":
        node = node.css_first("body") or node.parser.create_node("body")
    copy = node.clone()
    for twin in _twins(without, node, copy):
        twin.decompose(recursive=False)
    while copy.tag in _PARENT_TAG:
        copy = _wrapped(copy, _PARENT_TAG[copy.tag])
    return _wrapped(copy, "div")


def _twins(nodes: Iterable[Node], original: Node, copy: Node) -> list[Node]:
    """What stands for the outermost of `nodes` in the copy. Only the branches that lead to them are walked."""
    wanted, on_the_way = set(), set()
    for node in nodes:
        wanted.add(node.mem_id)
        above = node.parent
        while above is not None and above.mem_id not in on_the_way:
            on_the_way.add(above.mem_id)
            above = above.parent
    found, pending = [], [(original, copy)] if wanted else []
    while pending:
        parent, parent_twin = pending.pop()
        for child, twin in zip(parent.iter(True), parent_twin.iter(True), strict=True):
            if child.mem_id in wanted:
                found.append(twin)
            elif child.mem_id in on_the_way:
                pending.append((child, twin))
    return found


def _resolve_targets(copy: Node, base: str | None) -> None:
    for link in copy.css("a[href^='javascript:' i]"):
        del link.attrs["href"]
    for image in copy.css("img:not([src])"):
        image.decompose()
    if base:
        for css, name in (("a[href]", "href"), ("img", "src")):
            for element in copy.css(css):
                target = element.attrs.sget(name)
                element.attrs[name] = urls.resolve(target, base) or target


def _mark_code(copy: Node) -> None:
    for block in copy.css("pre"):
        # Highlighters put the language on the code, on the block, or on a wrapper or two round it.
        holders = [block.css_first("code"), block, block.parent, block.parent and block.parent.parent]
        if language := _LANGUAGE.search(" ".join(holder.attrs.sget("class") for holder in holders if holder)):
            block.attrs["class"] = f"language-{language[1]}"
    # A code span cannot hold a link, but a link can hold a code span.
    for link in copy.css("code > a[href]:only-child:not(pre *)"):
        code = link.parent
        if code and code.text() == link.text():
            _wrap_children(link, "code")
            code.unwrap()


def _mark_definitions(copy: Node) -> None:
    for emphasis in copy.css("dt :is(b, strong, i, em)"):
        emphasis.unwrap()
    for term in copy.css("dt"):
        _wrap_children(term, "strong")
    for definition in copy.css("dd"):
        start = _first_content(definition)
        while start and start.tag in ("p", "div"):
            start = _first_content(start)
        if start and start.tag not in BLOCKS:
            start.insert_before(": ")


def _fit_table(table: Node) -> None:
    """Make a pipe table possible, or else turn the table into plain blocks."""
    rows = None if _is_layout(table) else grid(table)
    if rows is None or sum(len(row.slots) for row in rows) <= 1:
        _unwrap_table(table)
        return
    for block in table.css("ul, ol"):
        block.insert_after(" ")
    _fill_gaps(rows)
    for name in ("colspan", "rowspan"):
        for cell in table.css(f"[{name}]"):
            del cell.attrs[name]


def _is_layout(table: Node) -> bool:
    # Outer tables are unwrapped first, so this table is never the inner one.
    if table.attrs.get("role") in ("presentation", "none") or table.css_first("table table"):
        return True
    return not table.css_first("th") and bool(table.css_first(_PAGE_STRUCTURE))


def _fill_gaps(rows: list[Row]) -> None:
    """Give each row a cell for every column, so that spans shift nothing to the left."""
    width = max(max(row.slots, default=-1) for row in rows) + 1
    placed: set[int] = set()
    for row in rows:
        filler = "td"
        for column in range(width):
            cell = row.slots.get(column)
            if cell is None or cell.mem_id in placed:
                cell = row.element.parser.create_node(filler)
            placed.add(cell.mem_id)
            filler = cell.tag or filler
            row.element.insert_child(cell, move=True)


def _unwrap_table(table: Node) -> None:
    for part in selector(":scope, > *, > * > tr, > * > tr > *").nodes(table):
        if part.tag in TABLE_PARTS or part.tag == "table":
            _wrap_children(part, "div")
            part.unwrap()


def _first_content(node: Node) -> Node | None:
    return next((child for child in node.iter(True, skip_empty=True) if not child.is_comment_node), None)


def _wrapped(node: Node, tag: str) -> Node:
    wrapper = node.parser.create_node(tag)
    wrapper.insert_child(node, move=True)
    return wrapper


def _wrap_children(node: Node, tag: str) -> None:
    wrapper = node.parser.create_node(tag)
    while (child := node.first_child) is not None:
        wrapper.insert_child(child, move=True)
    node.insert_child(wrapper, move=True)
