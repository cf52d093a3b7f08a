"""What a page says twice. `texts` has the text of each kept block, by its index and in order."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection
from itertools import accumulate

from aro.extract.article.boilerplate import HEADINGS
from aro.extract.article.outline import Outline

_MAY_RECUR = ("dd", "dt", "li", "pre", "td", "th", *HEADINGS)
_VERSION = re.compile(r"mobile|tablet|desktop|(?<!overflow-)hidden|d-\w*-?none|cloned|marquee", re.IGNORECASE)
_LEAST_COPY, _LEAST_SECTION = 20, 150  # Characters.


def paragraphs(outline: Outline, texts: dict[int, str], posts: Collection[int], short: int) -> set[int]:
    """The blocks that repeat an earlier one, except for code, cells, list items and `short` lines."""
    exempt, post_of = outline.inside(outline.tagged(*_MAY_RECUR)), outline.nearest(posts)
    post_sizes = Counter(post_of[index] for index in texts)
    seen, found, before = set(), set(), ""
    for index, text in texts.items():
        if text in seen and index not in exempt:
            is_own_words = post_of[index] and (post_sizes[post_of[index]] < 3 or len(text) < 60)
            is_doubled = text == before and outline.tags[outline.blocks[index].box] == "p"
            if not is_own_words and (len(text) > short or is_doubled):
                found.add(index)
        seen.add(text)
        before = text
    return found


def copies(outline: Outline, texts: dict[int, str], posts: Collection[int]) -> set[int]:
    """The blocks of boxes that repeat an earlier box for another size of screen, or for a carousel.

    Two plans may well list the same features. So the name of either box or of its parent has to mark it
    as a version, and a copy has to be a whole section or next to its original.
    """
    if not (versions := outline.named(_VERSION)):
        return set()
    kept, lines = list(texts), list(texts.values())
    exempt = outline.inside(outline.tagged("pre", "tr").union(posts))
    headings = outline.inside(outline.tagged(*HEADINGS))
    # With running totals, a deep box costs no more than a flat one.
    hashes, sizes, titles, droppable = (
        [0, *accumulate(values)]
        for values in (
            map(hash, lines),
            map(len, lines),
            (index in headings for index in kept),
            (index not in exempt for index in kept),
        )
    )
    latest: dict[int, tuple[int, int, bool]] = {}  # By hash: a box's start and end, and if it is a version.
    found = []
    for box, parent in enumerate(outline.parents):
        start, end = bisect_left(kept, outline.starts[box]), bisect_left(kept, outline.ends[box])
        size = sizes[end] - sizes[start]
        if end - start < 2 or size < _LEAST_COPY or droppable[end] == droppable[start]:
            continue
        key, is_version = hashes[end] - hashes[start], box in versions or parent in versions
        earlier_start, earlier_end, was_version = latest.get(key, (start, end, False))
        is_section = size >= _LEAST_SECTION and titles[end] > titles[start]
        is_placed = earlier_end == start or (earlier_end < start and is_section)
        if is_placed and (is_version or was_version) and lines[earlier_start:earlier_end] == lines[start:end]:
            found.append(box)
        latest[key] = start, end, is_version or (was_version and earlier_start == start)
    return outline.inside(found)
