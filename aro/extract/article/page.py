"""A page as arrays, with sums over its boxes and over the neighbours of each block."""

import re
from collections import Counter
from itertools import repeat
from typing import NamedTuple

import numpy as np

from aro.extract.article.outline import LINE_BREAK, Outline
from aro.extract.article.tokens import Array, Tokens, character_counts
from aro.html.document import Document

_KINDS = (
    "p",
    "h1",
    "h2",
    "h3 h4 h5 h6",
    "li dd dt",
    "td th",
    "pre",
    "button",
    "main",
    "article",
    "aside",
    "header footer",
    "form",
    "figure figcaption",
    "blockquote",
    "section",
)
KIND_COUNT = len(_KINDS) + 1  # The last is for any other box.
KIND = {tag: kind for kind, tags in enumerate(_KINDS) for tag in tags.split()}
_ENDINGS = (
    dict.fromkeys(".。।", 1.0)
    | dict.fromkeys('!！"”」)', 0.8)
    | dict.fromkeys("?？", 0.6)
    | dict.fromkeys(":：", 0.4)
    | dict.fromkeys("…»›>→]", 0.2)
)
_DECLARATIONS = (
    "meta:is([property='og:type'], [name=generator], [name=description], [property='og:description']),"
    "script[type='application/ld+json']"
)
_SCHEMA_TYPE = re.compile(r'"@type"\s*:[\s\[]*"([^"]*)')
_READ = 240  # Characters of a block whose words are looked up.


class Head(NamedTuple):
    """What a page says of itself."""

    title: str
    description: str
    types: str  # Its Open Graph and schema.org types, and its generator.


def head_of(document: Document) -> Head:
    description, types = "", []
    for node in document.root.css(_DECLARATIONS):
        attributes = node.attributes
        content = attributes.get("content") or ""
        if node.tag == "script":
            types += _SCHEMA_TYPE.findall(node.text())
        elif attributes.get("name") == "generator" or attributes.get("property") == "og:type":
            types.append(content)
        else:
            description = description or content
    return Head(document.title, description[:_READ], " ".join(types))


class Page:
    """An outline as arrays. `prose` is the size of a block's text outside links, less a little."""

    def __init__(self, outline: Outline, head: Head) -> None:
        blocks, title = outline.blocks, head.title
        texts = [block.text.replace(LINE_BREAK, " ").strip() for block in blocks]
        linked, leading = [block.linked for block in blocks], [block.label for block in blocks]
        self.count = count = len(texts)
        self.box = np.array([block.box for block in blocks], np.intp)
        self.parents, self.starts, self.ends = np.array(
            [outline.parents, outline.starts, outline.ends], np.intp
        )
        self.kinds = np.fromiter(map(KIND.get, outline.tags, repeat(len(_KINDS))), np.intp)
        self.names = Tokens([*outline.labels, *leading])
        self.words = Tokens([text[:_READ] for text in texts])
        self.head = Tokens(list(head))

        self.characters = character_counts(texts)
        self.size = self.characters.sum(axis=0) + 2.0 * self.characters[5] + 1
        lengths = np.fromiter(map(len, texts), float, count)
        self.links = np.minimum(np.array(linked, float) / (lengths + 0.1), 1)
        self.prose = np.maximum(self.size * (1 - self.links) - 30, 0.1)
        self.endings = np.array([_ENDINGS.get(text[-1:], 0.0) for text in texts], float)
        self.in_title = np.fromiter(map(title.__contains__, texts), bool, count) * lengths / (len(title) or 1)
        copies = Counter(texts)
        self.copies = np.fromiter(map(copies.__getitem__, texts), float)
        self.text_nodes = np.array([len(block.nodes) for block in blocks], np.intp)
        self.images = np.bincount([after for _, after in outline.images], minlength=count + 1)[:-1]
        self.depth = self.inherited(np.ones(len(self.starts)))
        self.groups = self._groups()
        # Blocks that are marked up alike, such as an article's paragraphs or the titles of cards.
        self.styles = styles = np.array([hash(label.partition("#")[0]) for label in outline.labels], np.int64)
        self.peers = ranks(styles[self.box] + self.depth.astype(np.int64))
        siblings = ranks(styles + self.parents)
        self.twins = np.bincount(siblings)[siblings]  # For each box, how many like it its parent has.
        # The name of a box says little of any one part of it, so less the more of the page it holds.
        self.focus = 1 - self.totals(self.prose)[0] / self.prose.sum()
        self.steps = np.arange(count)

    def inherited(self, values: Array) -> Array:
        """For each block, the sum of the values of the boxes that hold it."""
        size = self.count + 1
        steps = np.bincount(self.starts, values, size) - np.bincount(self.ends, values, size)
        found: Array = steps.cumsum()[:-1]
        return found

    def totals(self, *values: Array) -> Array:
        """For each box, the sums of the values of its blocks."""
        running = _running(values)
        found: Array = running.take(self.ends, axis=1) - running.take(self.starts, axis=1)
        return found

    def _groups(self) -> Array:
        """For each block, the four smallest boxes of different sizes that hold other blocks too."""
        spans = self.ends - self.starts
        boxes = np.arange(len(spans))
        # Boxes that only wrap one another are numbered in a row, and the outermost stands for all.
        outermost = np.maximum.accumulate(np.where(spans == spans[self.parents], 0, boxes))
        above = outermost[self.parents[outermost]]
        groups = [np.where(spans[self.box] > 1, outermost[self.box], above[self.box])]
        for _ in range(3):
            groups.append(above[groups[-1]])
        return np.array(groups)

    def beside(self, values: Array, *distances: int) -> Array:
        found: Array = values.take(self.steps + np.array(distances)[:, None], mode="clip")
        return found

    def around(self, values: Array, weights: Array, *distances: int) -> Array:
        """Weighted means over the blocks just before (negative distances) or just after each block."""
        running = _running((values * weights, weights))
        reach = np.array(distances)[:, None]
        near = self.steps + (reach > 0)
        sums = abs(running.take(near + reach, axis=1, mode="clip") - running.take(near, axis=1))
        found: Array = sums[0] / (sums[1] + 1)
        return found

    def inside(self, boxes: Array, kinds: Array, count: int, values: Array | None = None) -> Array:
        """For each of `count` kinds and each block, the sum of the values of such boxes that hold it."""
        width = self.count + 1
        rows, size = kinds * width, count * width
        opened = np.bincount(rows + self.starts[boxes], values, size)
        closed = np.bincount(rows + self.ends[boxes], values, size)
        found: Array = (opened - closed).reshape(count, -1).cumsum(axis=1)[:, :-1]
        return found


def ranks(values: Array) -> Array:
    """Numbers below the count of `values`, which are equal where those are. Quicker than `np.unique`."""
    return np.sort(values).searchsorted(values)


def _running(values: tuple[Array, ...]) -> Array:
    running = np.zeros((len(values), len(values[0]) + 1))
    np.add.accumulate(np.array(values), axis=1, out=running[:, 1:])
    return running
