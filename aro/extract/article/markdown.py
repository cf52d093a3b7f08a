"""The chosen blocks as Markdown: the page's own HTML, less what was not chosen."""

import re
from collections.abc import Iterable, Iterator

from aro.extract.article.outline import Outline, Passage
from aro.extract.article.text import is_space
from aro.html.document import Node
from aro.html.tags import BLOCKS

_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&]|^[-+=]|(?<=\d)[.)](?= )", re.MULTILINE)


def images_alone(images: list[Node], base: str | None) -> str:
    from aro.html.markdown import to_markdown

    return "\n\n".join(filter(None, (to_markdown(image, base) for image in images)))


def as_markdown(
    outline: Outline, passages: list[Passage], base: str | None, images: list[tuple[Node, int]]
) -> str:
    """Each of the `images` goes with the block that it is paired with."""
    from aro.html.markdown import to_markdown

    beside: dict[int, list[Node]] = {}
    for image, index in images:
        beside.setdefault(index, []).append(image)
    pieces: list[str] = []
    last_depth = 0
    for passage in passages:
        root = outline.elements[passage.box]
        own_images = [image for index in passage.blocks for image in beside.get(index, ())]
        markdown = to_markdown(root, base, without=_unwanted(outline, passage, own_images)).strip("\n")
        if root.tag == "li" and markdown.startswith("- "):
            markdown = markdown[2:].replace("\n  ", "\n")
        if passage.author:
            markdown = f"**{escaped(passage.author)}**\n\n{markdown}"
        depth = passage.depth
        quote = "> " * depth
        shared = "> " * min(depth - 1, last_depth)
        lines = (quote + line if line else quote.rstrip() for line in markdown.split("\n"))
        pieces += f"\n{shared.rstrip()}\n", "\n".join(lines)
        last_depth = depth
    return "".join(pieces[1:])


def escaped(text: str) -> str:
    """Markdown that says `text` and no more."""
    return _MARKUP.sub(r"\\\g<0>", text)


def _unwanted(outline: Outline, passage: Passage, images: list[Node]) -> Iterable[Node]:
    """Most boxes are wanted just as they are, so only the others are looked into."""
    blocks, left_out = outline.blocks, set(outline.span(passage.box)).difference(passage.blocks)
    cut = outline.with_ancestors(blocks[index].box for index in left_out)

    def is_whole(box: int) -> bool:
        return box not in cut and box not in outline.partly_read

    if is_whole(passage.box):
        return ()
    leaves = list(images)
    whole: set[int] = set()
    for index in passage.blocks:
        if is_whole(box := blocks[index].box):
            while is_whole(outline.parents[box]):
                box = outline.parents[box]
            whole.add(box)
        else:
            leaves += blocks[index].nodes
    elements = [outline.elements[box] for box in whole]
    root = outline.elements[passage.box]
    return _others(root, _paths(root, leaves + elements), {element.mem_id for element in elements})


def _paths(root: Node, leaves: Iterable[Node]) -> set[int]:
    """The nodes on the way from `root` to each of the leaves."""
    wanted = {root.mem_id}
    for leaf in leaves:
        node: Node | None = leaf
        while node is not None and node.mem_id not in wanted:
            wanted.add(node.mem_id)
            node = node.parent
    return wanted


def _others(root: Node, wanted: set[int], whole: set[int]) -> Iterator[Node]:
    """What to take out so that only the wanted nodes are left, in their lines and columns."""
    stack = [(root, False)]
    while stack:
        parent, in_line = stack.pop()
        for child in parent.iter(True):
            tag = child.tag
            if child.mem_id in wanted or tag in ("td", "th"):
                if tag != "-text" and child.mem_id not in whole:
                    stack.append((child, in_line and tag not in BLOCKS))
                in_line = tag not in BLOCKS
            elif in_line and tag in BLOCKS:
                yield from child.iter(True)  # The emptied element keeps the lines before and after it apart.
                in_line = False
            elif in_line and child.first_child is not None and child.css_first("br"):
                yield from (node for node in child.iter(True) if node.tag != "br")
            elif not (tag in ("hr", "source") or (tag == "br" and in_line) or is_space(child)):
                yield child
