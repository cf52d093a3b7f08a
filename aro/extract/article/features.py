"""What the model knows of each block. A feature is a row of numbers from 0 to 1, one for each block."""

from collections.abc import Mapping

import numpy as np

from aro.extract.article.page import KIND, KIND_COUNT, Page
from aro.extract.article.tokens import STEM, Array

NAME_CUES = 12  # Kinds of word in an element's names, such as those for comments or for captions.
_FEW_BUCKETS = 2**13  # Enough for the words of one page.


def features(page: Page, weights: Mapping[str, Array]) -> Array:
    """`weights` has the word lists."""
    inside = page.inside(np.arange(len(page.kinds)), page.kinds, KIND_COUNT)[:-1] > 0
    is_heading: Array = inside[KIND["h1"] : KIND["h3"] + 1].max(axis=0)
    heading = np.maximum.accumulate(page.steps * is_heading)  # The last one at or before each block.
    headline = int((page.in_title + inside[KIND["h1"]] * 0.6).argmax())
    worded = chances(page.words.scores(weights["words"]))
    rows = [
        inside,
        *_text(page),
        *_names(page, weights),
        *_subject(page),
        worded,
        page.around(worded, page.size, -3, 3, -12, 12),
        *_sections(page, worded, heading),
        *_peers(page, worded),
        *_groups(page, worded, is_heading),
        *_place(page, inside, headline),
        _since(page, headline, worded, is_heading),
    ]
    found: Array = np.concatenate(rows, axis=None, dtype=np.float32).clip(0, 1)
    return found.reshape(-1, page.count)


def with_types(looks: Array, types: Array) -> Array:
    """The features, and one more for the probability of each type of page."""
    return np.concatenate([looks, np.sqrt(types)[:, None].repeat(looks.shape[1], axis=1)], dtype=np.float32)


def _text(page: Page) -> list[Array]:
    return [
        page.beside(_log(page.size, 7), -1, 0, 1),
        page.beside(page.links, -1, 0, 1),
        page.around(page.links, page.size, -3, 3),
        page.beside(page.endings, -1, 0, 1),
        page.in_title,
        1 / page.copies,
        np.sqrt(page.characters[1:5] / page.size),
        _log(page.text_nodes, 4),
        page.images / 2,
    ]


def _names(page: Page, weights: Mapping[str, Array]) -> list[Array]:
    """The names of the boxes that hold the block, and of the inline elements that it starts with."""
    names, boxes = page.names, len(page.starts)
    named, path = names.scores(weights["names"]), names.scores(weights["paths"])
    cues = weights["cues"][names.buckets].astype(np.intp)
    found = ((cues > 0) & (names.rows < boxes)).nonzero()[0]
    holders = names.rows[found]
    return [
        chances(page.inherited(path[:boxes] * page.focus) + path[boxes:]),
        chances(np.array([named[boxes:], named[page.box], *named[page.groups[:2]]])),
        -page.inherited(np.minimum(named[:boxes], 0)) / 6,
        np.sqrt(abs(page.inside(holders, cues[found] - 1, NAME_CUES, page.focus[holders] ** 2)) / 4),
    ]


def _subject(page: Page) -> list[Array]:
    """How many of the block's longer words are in the title, in the description and in other paragraphs."""
    head, long = page.head, page.words.lengths >= STEM - 2
    buckets, rows = page.words.buckets[long] % _FEW_BUCKETS, page.words.rows[long]
    declared = np.zeros((3, _FEW_BUCKETS), bool)
    declared[head.rows, head.buckets % _FEW_BUCKETS] = True
    in_prose = ((1 - page.links) * (page.size > 80))[rows]
    elsewhere = np.minimum(np.bincount(buckets, in_prose)[buckets] - in_prose, 2) / 2
    counts = np.bincount(rows, minlength=page.count) + 1
    return [np.bincount(rows, found, page.count) / counts for found in (*declared[:2, buckets], elsewhere)]


def _groups(page: Page, worded: Array, is_heading: Array) -> list[Array]:
    """The boxes around the block."""
    size, groups, spans = page.size, page.groups, page.ends - page.starts
    box_size, prose, links, words, *counts = page.totals(
        size, page.prose, size * page.links, size * worded, is_heading * page.links, is_heading, page.images
    )
    share = np.sqrt(prose / prose[0])
    of_three = np.array([share, links / box_size, _log(box_size / spans, 7), words / box_size])
    of_two = np.array([_log(spans, 6), *_log(np.array(counts), 3)])
    twins = _log(page.twins, 4)
    return [
        of_three.take(groups[:3], axis=1).reshape(-1, page.count),
        of_two.take(groups[:2], axis=1).reshape(-1, page.count),
        share[groups[3]],
        twins[groups[:3]],
        twins[page.box],
        _log(np.array([page.steps - page.starts[groups[0]], page.ends[groups[0]] - 1 - page.steps]), 5),
    ]


def _sections(page: Page, worded: Array, heading: Array) -> list[Array]:
    """The block's heading, and all that is under it."""
    size, links, words = _sums_by(heading, page.size, page.size * page.links, page.size * worded)
    distance = _log(page.steps - heading, 4)
    return [worded[heading], page.links[heading], distance, _log(size, 9), links / size, words / size]


def _peers(page: Page, worded: Array) -> list[Array]:
    """The blocks that are marked up like this one."""
    peers = page.peers
    count, prose, *sums = _sums_by(peers, None, page.prose, page.links, page.endings, worded)
    return [
        _log(count, 6),
        np.sqrt(prose / page.prose.sum()),
        np.array(sums) / count,
        page.beside(peers, -1, 1) == peers,
    ]


def _sums_by(keys: Array, *values: Array | None) -> list[Array]:
    """For each block, the sums of the values over the blocks with the same key. None counts them."""
    return [np.bincount(keys, each)[keys] for each in values]


def _since(page: Page, headline: int, worded: Array, is_heading: Array) -> Array:
    """What lies between the headline and the block. Boilerplate there means that the content has ended."""
    is_boilerplate = worded < 0.15
    passed = np.array([is_boilerplate, is_boilerplate * is_heading, page.links, is_heading, page.prose])
    passed[:, : headline + 1] = 0
    return _log(passed.cumsum(axis=1), np.array([[6], [3], [6], [4], [11]]))


def _place(page: Page, inside: Array, headline: int) -> list[Array]:
    """Where the block is, from the headline and from the box with the most prose."""
    prose, groups, boxes = page.prose, page.groups, len(page.starts)
    total = prose.sum()
    # A box scores its own prose, and half of its children's.
    earned = np.bincount(groups[0], prose, boxes) + np.bincount(groups[1], prose, boxes) / 2
    best = earned.argmax()
    before = prose.cumsum() / total
    # An article is the first text after its headline, though comments or teasers may be far longer.
    nearness = np.exp(-np.maximum(before - before[headline], 0) * total / 1500) * (page.steps >= headline)
    early = np.bincount(groups[0], prose * nearness, boxes)
    first = early.argmax()
    marks = [page.starts[best], page.ends[best], page.starts[first], page.ends[first], headline]
    whole_page = [
        _log(total, 12),
        page.links @ page.size / page.size.sum(),
        earned[best] / total,
        *(inside[KIND["main"] : KIND["article"] + 1] * prose).sum(axis=1) / total,
    ]
    return [
        earned[groups[:2]] / earned[best],
        np.sqrt(early[groups[0]] / early[first]),
        np.arcsinh(page.steps - np.array(marks)[:, None] + 0.5) / 13 + 0.5,
        before,
        before - before[headline] + 0.1,
        nearness,
        page.steps / page.count,
        (page.depth - page.depth[page.starts[best]]) / 32 + 0.5,
        np.array(whole_page)[:, None].repeat(page.count, axis=1),
        _log(total - prose.cumsum() + 1, 11),
        *_kinship(page, headline, headline + 1),
        *_kinship(page, page.starts[best], page.ends[best]),
    ]


def _kinship(page: Page, start: int, end: int) -> list[Array]:
    """How far up the tree each block meets those from `start` to `end`, and how much prose that box has."""
    holders = (page.starts <= start) & (page.ends >= end)
    shared = page.inherited(holders).astype(np.intp)
    spans = (page.ends - page.starts)[holders]
    # Boxes that only wrap one another count as one.
    steps_up = np.append((spans[:0:-1] != spans[-2::-1]).cumsum()[::-1], 0)
    return [steps_up[shared - 1] / 10, (page.depth - shared) / 16, 1 - page.focus[holders][shared - 1]]


def _log(values: Array, most: float | Array) -> Array:
    found: Array = np.log1p(values) / most
    return found


def chances(scores: Array) -> Array:
    """The logistic function, kept clear of 0."""
    found: Array = 0.5 + 0.49999 * np.tanh(scores / 2)
    return found
