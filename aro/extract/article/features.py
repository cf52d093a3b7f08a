"""What the model knows of each block. A feature is a row of numbers from 0 to 1, one for each block."""

from collections import Counter
from itertools import repeat

import numpy as np

from aro.extract.article.outline import LINE_BREAK, Outline
from aro.extract.article.tokens import Array, Tokens, character_counts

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
_KIND = {tag: kind for kind, tags in enumerate(_KINDS) for tag in tags.split()}
_ENDINGS = (
    dict.fromkeys(".。।", 1.0)
    | dict.fromkeys('!！"”」)', 0.8)
    | dict.fromkeys("?？", 0.6)
    | dict.fromkeys(":：", 0.4)
    | dict.fromkeys("…»›>→]", 0.2)
)
_READ = 240  # Characters of a block whose words are looked up.


class Page:
    """An outline as arrays. `prose` is the size of a block's text outside links, less a little."""

    def __init__(self, outline: Outline, title: str) -> None:
        blocks = outline.blocks
        texts = [block.text.replace(LINE_BREAK, " ").strip() for block in blocks]
        linked, leading = [block.linked for block in blocks], [block.label for block in blocks]
        self.count = count = len(texts)
        self.box = np.array([block.box for block in blocks])
        self.parents, self.starts, self.ends = np.array([outline.parents, outline.starts, outline.ends])
        self.kinds = np.fromiter(map(_KIND.get, outline.tags, repeat(len(_KINDS))), np.intp)
        self.names = Tokens([*outline.labels, *leading])
        self.words = Tokens([text[:_READ] for text in texts])

        self.characters = character_counts(texts)
        self.size = self.characters.sum(axis=0) + 2.0 * self.characters[5] + 1
        self.links = np.minimum(np.array(linked) / np.fromiter((len(text) + 0.1 for text in texts), float), 1)
        self.prose = np.maximum(self.size * (1 - self.links) - 30, 0.1)
        self.endings = np.array([_ENDINGS.get(text[-1:], 0.0) for text in texts])
        self.in_title = np.array([len(text) / len(title) if text and text in title else 0 for text in texts])
        copies = Counter(texts)
        self.copies = np.fromiter(map(copies.__getitem__, texts), float)
        self.depth = self.inherited(np.ones(len(self.starts)))
        self.groups = self._groups()
        # Blocks that are marked up alike, such as an article's paragraphs or the titles of cards.
        styles = np.fromiter(map(hash, (label.partition("#")[0] for label in outline.labels)), np.int64)
        style = styles[self.box] + self.depth.astype(np.int64)
        self.peers = np.unique(style, return_inverse=True)[1]
        self._steps = np.arange(count)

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

    def _beside(self, values: Array, *distances: int) -> Array:
        found: Array = values.take(self._steps + np.array(distances)[:, None], mode="clip")
        return found

    def _around(self, values: Array, weights: Array, *distances: int) -> Array:
        """Weighted means over the blocks just before (negative distances) or just after each block."""
        running = _running((values * weights, weights))
        reach = np.array(distances)[:, None]
        near = self._steps + (reach > 0)
        sums = abs(running.take(near + reach, axis=1, mode="clip") - running.take(near, axis=1))
        found: Array = sums[0] / (sums[1] + 1)
        return found

    def _inside_kinds(self) -> Array:
        """For each kind of box, whether each block is in one."""
        width = self.count + 1
        rows, size = self.kinds * width, KIND_COUNT * width
        opened = np.bincount(rows + self.starts, minlength=size) - np.bincount(
            rows + self.ends, minlength=size
        )
        found: Array = opened.reshape(KIND_COUNT, -1).cumsum(axis=1)[:-1, :-1] > 0
        return found

    def looks(self, names: Array, paths: Array, words: Array) -> Array:
        """All the features. The arguments are the weights of the three word lists."""
        size, prose, groups, boxes = self.size, self.prose, self.groups, len(self.starts)
        named = self.names.sums(names) / np.sqrt(self.names.counts + 1)
        path = self.names.sums(paths) / np.sqrt(self.names.counts + 1)
        path = chances(self.inherited(path[:boxes]) + path[boxes:])
        worded = chances(self.words.sums(words) / np.sqrt(self.words.counts + 1))
        inside = self._inside_kinds()
        spans = self.ends - self.starts
        box_size, box_prose, box_links, box_words = self.totals(size, prose, size * self.links, size * worded)
        of_boxes = np.array(
            [
                np.sqrt(box_prose / box_prose[0]),
                box_links / box_size,
                _log(box_size / spans, 7),
                box_words / box_size,
            ]
        )
        # A box scores its own prose, and half of its children's.
        earned = np.bincount(groups[0], prose, boxes) + np.bincount(groups[1], prose, boxes) / 2
        best = earned.argmax()
        headline = (self.in_title + inside[_KIND["h1"]] * 0.6).argmax()
        before = prose.cumsum() / box_prose[0]
        peer_count = np.bincount(self.peers)
        peer_prose = np.bincount(self.peers, prose)
        page = np.array(
            [
                _log(box_prose[0], 12),
                box_links[0] / box_size[0],
                earned[best] / box_prose[0],
                *(inside[_KIND["main"] : _KIND["article"] + 1] * prose).sum(axis=1) / box_prose[0],
            ]
        )
        log_size = _log(size, 7)
        return np.vstack([
            log_size, self.links, path, worded, self.endings, self.in_title, 1 / self.copies,
            np.sqrt(self.characters[1:5] / size),
            inside,
            chances(named[boxes:]), chances(named[self.box]), chances(named[groups[:2]]),
            -self.inherited(np.minimum(named[:boxes], 0)) / 6,
            of_boxes.take(groups[:3], axis=1).reshape(-1, self.count),
            of_boxes[0][groups[3]], _log(spans[groups[:2]], 6),
            earned[groups[:2]] / earned[best],
            _signed(self._steps - np.array([[self.starts[best]], [self.ends[best]], [headline]])),
            before, before - before[headline] + 0.1, self._steps / self.count,
            (self.depth - self.depth[self.starts[best]]) / 32 + 0.5,
            _log(peer_count, 6)[self.peers], np.sqrt(peer_prose / box_prose[0])[self.peers],
            self._beside(log_size, -1, 1), self._around(self.links, size, -3, 3),
            page[:, None].repeat(self.count, axis=1),
        ], dtype=np.float32)  # fmt: skip


def _running(values: tuple[Array, ...]) -> Array:
    running = np.zeros((len(values), len(values[0]) + 1))
    np.cumsum(values, axis=1, out=running[:, 1:])
    return running


def _log(values: Array, most: float) -> Array:
    found: Array = np.log1p(values) / most
    return found


def _signed(distances: Array) -> Array:
    found: Array = np.arcsinh(distances + 0.5) / 13 + 0.5
    return found


def chances(scores: Array) -> Array:
    """The logistic function, kept clear of 0."""
    found: Array = 0.5 + 0.49999 * np.tanh(scores / 2)
    return found
