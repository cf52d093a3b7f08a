"""Posts and comments: where each one is, who wrote it, and what it replies to."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from aro.article.outline import Outline
from aro.article.writing import Passage, one_line
from aro.html.document import Node

_DEEPEST = 24  # Replies below this are written as part of the post that they are in.
_POST = re.compile(
    r"^article\b|[\s#_@-](?:comment|post|message|reply|answer|question)(?:[_-]?\d+)?(?!\S)", re.IGNORECASE
)
_COMMENTS = re.compile(
    r"[\s#](?:(?:post|article|user|reader)[_-])?comment(?:s|s?[_-]?(?:area|list|section|wrap\w*|container|thread))(?!\S)",
    re.IGNORECASE,
)
_AUTHORS = "[class*=author], [class*=user], [class*=poster], [itemprop=author], [rel=author], cite"
_AUTHOR = re.compile(r"(?:author|user|poster)(?:[_-]*(?:name|link|details))?(?!\S)", re.IGNORECASE)
_ABOUT_POST = re.compile(
    r"[\s_-](?:meta\w*|actions|votes?|signature|date|time|respond|avatar)(?!\S)|^(?:form|button)\b| time\b"
)
_NOT_A_NAME = re.compile(r"\W*(?:(?:posted )?by\b|\w$|$)\W*", re.IGNORECASE)


class Post(NamedTuple):
    author: str
    byline: int  # The `mem_id` of the text that names the author.
    depth: int


def comment_blocks(outline: Outline) -> set[int]:
    """The blocks of the areas that are named for readers' comments."""
    labels = enumerate(outline.labels)
    return outline.inside(
        box for box, label in labels if "omment" in label and box > 1 and _COMMENTS.search(label)
    )


def trimmings(outline: Outline, posts: Iterable[int]) -> set[int]:
    """The blocks of forms for replying, and of the posts' dates and buttons."""
    about = outline.inside(outline.named(_ABOUT_POST))
    for index in outline.inside(posts):
        block = outline.blocks[index]
        if len(text := one_line(block.text)) < 30 and (
            (block.is_link and "/" not in text) or _ABOUT_POST.search(block.label)
        ):
            about.add(index)
    return about


def find_posts(outline: Outline) -> dict[int, Post]:
    """The boxes that are named like a post and that name an author."""
    boxes = outline.named(_POST)
    if not boxes:
        return {}
    enclosing = [0] * len(outline.parents)
    for box, parent in enumerate(outline.parents):
        enclosing[box] = box if box in boxes else enclosing[parent]
    box_of = outline.box_finder()
    bylines: dict[int, tuple[str, int]] = {}
    claimed: set[int] = set()
    # A post may also name its editor, so an author who is declared as such comes first.
    for element in sorted(outline.elements[0].css(_AUTHORS), key=lambda node: "itemprop" not in node.attrs):
        box = enclosing[box_of(element)]
        if box and box not in claimed and (byline := _byline(element)):
            # A post's replies are in its outermost wrapper, which has its author as the first.
            claimed.add(box)
            while (
                (outer := enclosing[outline.parents[box]])
                and outer not in claimed
                and outline.starts[box] - outline.starts[outer] < 2
                and outline.tags[outer] != "article"
            ):
                claimed.add(box := outer)
            bylines[box] = byline
    depths = [0] * len(outline.parents)
    for box, parent in enumerate(outline.parents):
        depths[box] = depths[parent] + (box in bylines)
    return {box: Post(*byline, depths[box]) for box, byline in bylines.items() if depths[box] <= _DEEPEST}


def _byline(element: Node) -> tuple[str, int] | None:
    attributes = element.attributes
    names = " ".join(attributes.get(key) or "" for key in ("class", "itemprop", "rel"))
    if element.tag == "cite" or _AUTHOR.search(names):
        for node in islice(element.traverse(include_text=True), 40):
            text = one_line(node.text_content or "")
            if lead := _NOT_A_NAME.match(text):
                text = text[lead.end() :]
            if text:
                return (text.rstrip(":"), node.mem_id) if len(text) < 60 else None
    return None


def passages(outline: Outline, kept: list[int], posts: dict[int, Post]) -> list[Passage]:
    """What comes before the posts, each post, and what else there is."""
    holders = outline.nearest(posts)
    top = min((post.depth for post in posts.values()), default=1) - 1
    before, after = Passage([]), Passage([])
    found: dict[int, Passage] = {}
    for index in kept:
        if box := holders[index]:
            post, block = posts[box], outline.blocks[index]
            if (
                len(one_line(block.text)) > 80
                or all(node.mem_id != post.byline for node in block.nodes)
                or _says_more(outline, index, box)
            ):
                found.setdefault(box, Passage([], box, post.depth - top, post.author)).blocks.append(index)
        else:
            (after if found else before).blocks.append(index)
    return [passage for passage in (before, *(found[box] for box in sorted(found)), after) if passage.blocks]


def _says_more(outline: Outline, index: int, box: int) -> bool:
    """Whether the author's name shares its block with the post itself."""
    return (
        outline.blocks[index].box == box
        and len(outline.blocks[index].nodes) > 1
        and len(outline.span(box)) == 1
    )
