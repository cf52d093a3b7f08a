"""The trained model: which blocks are main content, what kind of page it is, and how sure that is."""

import re
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from aro.extract.article.features import KIND_COUNT, Page, chances
from aro.extract.article.forest import Forest
from aro.extract.article.outline import Outline
from aro.extract.article.tokens import BUCKETS, Array, Tokens
from aro.html.document import Document

WEIGHTS = Path(__file__).with_name("weights.npy")
PAGE_TYPES = ("article", "collection", "documentation", "forum", "listing", "product", "service")
_DECLARATIONS = "meta[property='og:type'], meta[name=generator], script[type='application/ld+json']"
_SCHEMA_TYPE = re.compile(r'"@type"\s*:[\s\[]*"([^"]*)')


class Model:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights
        self.forest = Forest(weights["masks"], weights["leaves"])


@cache
def shipped() -> Model:
    record = np.load(WEIGHTS)  # One plain record loads many times as fast as an archive.
    return Model({name: record[name] for name in record.dtype.names})


class Prediction:
    """`chance` is, for each block, the probability that it is main content."""

    def __init__(self, model: Model, outline: Outline, document: Document) -> None:
        self._weights = weights = model.weights
        self._page = page = Page(outline, document.title)
        self._document = document
        looks = page.looks(weights["names"], weights["paths"], weights["words"])
        self.chance = chances(model.forest(looks))

    @cached_property
    def page_type(self) -> str:
        buckets, values = type_signs(self._page, self._document)
        scores = values @ self._weights["type_signs"].take(self._weights["type_rows"][buckets], axis=0)
        scores += summary(self._page, self.chance) @ self._weights["type_summary"]
        return PAGE_TYPES[int(scores.argmax())]

    def likely(self, leaning: int) -> list[int]:
        """The blocks to keep, at least one. A `leaning` of 1 asks for precision, and -1 for recall."""
        least = threshold(self._page, self.chance) * (1.0, 1.7, 0.4)[leaning]
        if self.page_type == "product":
            least *= 1.3  # Reviews and other products read much like its description.
        found: list[int] = (self.chance >= min(least, self.chance.max())).nonzero()[0].tolist()
        return found

    def body(self) -> range:
        """The blocks of the one box that is mostly content and has most of it, if there is one."""
        size, mass = self._page.totals(self._page.size, self._page.size * self.chance)
        fit = 2 * mass / (size + mass[0])
        best = fit.argmax()
        return range(self._page.starts[best], self._page.ends[best]) if fit[best] > 0.6 else range(0)

    def quality(self, kept: list[int], certain: set[int]) -> float:
        """The F1 that the `kept` blocks can be expected to reach, where the markup vouches for some."""
        chance = self.chance.copy()
        chance[list(certain)] = np.maximum(chance[list(certain)], 0.9)
        return float(chances(quality_signs(self._page, chance, kept) @ self._weights["quality"]))


def threshold(page: Page, chance: Array) -> float:
    """A block raises the expected F1 if its chance is above half of that F1.

    The chances are too low on doubtful pages, and squaring the F1 makes up for it.
    """
    order = (-chance).argsort()
    mass = (chance * page.size)[order].cumsum()
    return float((2 * mass / (page.size[order].cumsum() + mass[-1])).max()) ** 2 / 2


def type_signs(page: Page, document: Document) -> tuple[Array, Array]:
    """The words in a page's names, its text and what it declares of itself, and the weight of each."""
    declared = [
        node.attrs.sget("content") or " ".join(_SCHEMA_TYPE.findall(node.text()))
        for node in document.root.css(_DECLARATIONS)
    ]
    bags: list[Array] = []
    for tokens in (page.names, page.words, Tokens([*declared, document.title])):
        present = np.zeros(BUCKETS, bool)
        present[tokens.buckets] = True
        bags.append(present.nonzero()[0] + len(bags) * BUCKETS)
    sizes = np.array([len(bag) for bag in bags])
    return np.concatenate(bags), ((sizes + 10) ** -0.5).repeat(sizes)


def summary(page: Page, chance: Array) -> Array:
    """The shape of the likely content, in a few numbers."""
    mass = chance * page.size
    total = mass.sum()
    kinds = np.bincount(page.kinds[page.box], mass, KIND_COUNT) / total
    shares = (
        np.array([page.links, page.endings, chance, page.size > 200, page.size < 40, page.copies > 1]) @ mass
    )
    characters = page.characters[1:5] @ chance
    sizes = np.log1p([total, chance.sum()]) / 5
    return np.concatenate([np.sqrt(kinds), np.sqrt(shares / total), np.sqrt(characters / total), sizes, [1]])


def quality_signs(page: Page, chance: Array, kept: list[int]) -> Array:
    mass = chance * page.size
    size = page.size[kept].sum() + 1
    expected = 2 * mass[kept].sum() / (size + mass.sum())
    odds = np.log((expected + 0.01) / (1.01 - expected))
    return np.array([odds, expected, np.log(min(size, 3000)), page.prose[kept].sum() / size, 1])
