"""Posts and comments: where each one is, who wrote it, and what it replies to."""

import re
from bisect import bisect
from collections import Counter
from itertools import islice
from typing import NamedTuple

from aro.extract.article.boilerplate import has_own_slug, is_paragraph
from aro.extract.article.outline import Block, Outline, Passage, one_line
from aro.html.document import Node

_DEEPEST = 24  # Replies below this are written as part of the post that they are in.
_POST = re.compile(
    r"^article\b|[\s#_@-](?:comment|post|message|reply|answer|question)(?:[_-]?\d+)?(?!\S)", re.IGNORECASE
)
_COMMENTS = re.compile(
    r"[\s#](?:(?:post|article|user|reader)[_-])?comment"
    r"(?:s|s[_-]?body|s?[_-]?(?:area|list\w*|section|wrap\w*|container|thread|policy|rules|guidelines))(?!\S)",
    re.IGNORECASE,
)
_AUTHORS = "[class*=author], [class*=user], [class*=poster], [itemprop=author], [rel=author], cite"
_AUTHOR = re.compile(r"(?:author|user|poster)(?:[_-]*(?:name|link|details))?(?!\S)", re.IGNORECASE)
_ABOUT_POST = re.compile(
    r"[\s_-](?:meta\w*|actions|votes?|signature|date|time|respond|avatar)(?!\S)|^(?:form|button)\b| time\b"
)
_BEFORE_NAME = re.compile(r"\W*(?:(?:posted )?by(?![^\s:])|$)\W*", re.IGNORECASE)
_SPEECH = re.compile(r"(?: (?:says|said|wrote))? ?[:：] ?\S")
_ACTION = re.compile(
    r"\W*(?:reply|quote|edit|delete|report|flag|share|like|permalink)\b|\W*\d*\W*$", re.IGNORECASE
)


class Post(NamedTuple):
    author: str
    byline: int  # The `mem_id` of the text that names the author.
    depth: int


def comment_blocks(outline: Outline) -> set[int]:
    """The blocks of the areas that are named for readers' comments."""
    named = {box: label for box, label in enumerate(outline.labels) if "omment" in label and box > 1}
    areas = {box for box, label in named.items() if _COMMENTS.search(label)}
    if not areas:
        return _loose_comments(outline, {box for box, label in named.items() if "comment" in label.split()})
    return outline.inside(areas - _chapters(outline, areas))


def _loose_comments(outline: Outline, boxes: set[int]) -> set[int]:
    """Signed comments with no area around them, where they follow a story and not the post of a thread."""
    if not boxes or not outline.tagged("h1"):
        return set()
    posts = find_posts(outline).keys()
    if any(outline.tags[box] != "article" for box in posts - boxes) or not (signed := posts & boxes):
        return set()
    before = range(outline.starts[min(outline.tagged("h1"))], outline.starts[min(signed)])
    return outline.inside(signed) if sum(is_paragraph(outline, index) for index in before) > 1 else set()


def _chapters(outline: Outline, areas: set[int]) -> set[int]:
    """The areas that are a manual's section on comments: one of several similar sections, with no posts in
    it."""
    found = {box for box in areas if not _COMMENTS.search(outline.style(box)) and has_own_slug(outline, box)}
    if not found:
        return found
    marks = sorted((outline.named(_POST) | outline.tagged("form") | areas) - found)
    kinds = Counter(
        (parent, outline.tags[box])
        for box, parent in enumerate(outline.parents)
        if " #" in outline.labels[box] and has_own_slug(outline, box)
    )

    def has_posts(box: int) -> bool:
        following = bisect(marks, box)
        return following < len(marks) and outline.starts[marks[following]] < outline.ends[box]

    return {box for box in found if kinds[outline.parents[box], outline.tags[box]] > 1 and not has_posts(box)}


def trimmings(outline: Outline, posts: dict[int, Post]) -> set[int]:
    """The blocks of forms for replying, and of the posts' dates and buttons."""
    about = outline.inside(outline.named(_ABOUT_POST))
    links: dict[int, int] = {}
    with_words = set()
    for index, box in enumerate(outline.nearest(posts)):
        if not box or index in about:
            continue
        block = outline.blocks[index]
        is_short = len(text := one_line(block.text)) < 30
        is_button = is_short and block.is_link and "/" not in text
        if (is_short and _ABOUT_POST.search(block.label)) or (is_button and _ACTION.match(text)):
            about.add(index)
        elif _is_byline(block, posts[box]):
            continue
        elif is_button and outline.tags[block.box] != "p":
            links[index] = box
        else:
            with_words.add(box)
    # A link is the post itself if there is nothing else to it.
    return about | {index for index, box in links.items() if box in with_words}


def find_posts(outline: Outline) -> dict[int, Post]:
    """The boxes that are named like a post and that name an author."""
    boxes = outline.named(_POST)
    if not boxes:
        return {}
    enclosing = outline.enclosing(boxes)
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
    if element.tag != "cite" and not _AUTHOR.search(names):
        return None
    found = []
    for node in islice(element.traverse(include_text=True), 40):
        text = one_line(node.text_content or "")
        if lead := _BEFORE_NAME.match(text):
            text = text[lead.end() :]
        if text:
            found.append((text.rstrip(":"), node.mem_id))
            if len(text) > 1:
                break
    if not found:
        return None
    # An avatar may be drawn as the name's initial.
    name = found[-1] if found[-1][0].casefold().startswith(found[0][0].casefold()) else found[0]
    return name if len(name[0]) < 60 else None


def passages(outline: Outline, kept: list[int], posts: dict[int, Post]) -> list[Passage]:
    """What comes before the posts, each post, and what else there is."""
    holders = outline.nearest(posts)
    top = min((post.depth for post in posts.values()), default=1) - 1
    before, after = Passage([]), Passage([])
    found: dict[int, Passage] = {}
    for index in kept:
        if box := holders[index]:
            post, block = posts[box], outline.blocks[index]
            is_all = len(outline.span(box)) == 1 and len(block.nodes) > 1
            if is_all or not _is_byline(block, post):
                author = "" if block.nodes and block.nodes[0].mem_id == post.byline else post.author
                found.setdefault(box, Passage([], box, post.depth - top, author)).blocks.append(index)
        else:
            (after if found else before).blocks.append(index)
    return [passage for passage in (before, *(found[box] for box in sorted(found)), after) if passage.blocks]


def _is_byline(block: Block, post: Post) -> bool:
    """Whether the block names the author, and does not go on to the post itself as in "name: words"."""
    if all(node.mem_id != post.byline for node in block.nodes):
        return False
    text = one_line(block.text)
    return len(text) <= 80 and not _SPEECH.match(text.partition(post.author)[2])
