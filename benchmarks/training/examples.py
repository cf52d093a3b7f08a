"""Labelled pages as examples to learn from."""

import json
import lzma
import random
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from publicsuffixlist import PublicSuffixList

from aro.extract.article.outline import Outline
from aro.extract.article.page import Head, Page, head_of
from aro.extract.article.reading import read
from aro.extract.article.selection import NEVER_MAIN
from aro.extract.article.tokens import Array
from aro.html.content import readable
from aro.html.document import Document
from benchmarks.training import labels

_PASSAGE_COST = 16  # Of a mistake on a labelled passage, in hundredths of F1.


@dataclass
class Example:
    site: int
    page: Page
    page_type: str
    wanted: Array  # For each block, the share of it that is main content.
    known: Array | None = None  # Where only passages are labelled, how sure each label is.
    labelled_size: int = 0
    altered: bool = False

    def costs(self, chance: Array | None = None) -> Array:
        """About what a mistake on each block costs in F1, given what an earlier model would keep."""
        size = self.page.size + 25
        if self.known is not None:
            return np.choose(self.known, [0, np.minimum(size / 40, 4), _PASSAGE_COST])
        total, trust = size @ self.wanted, 1.0
        if chance is not None:
            kept = size * (chance > 0.4)
            # A page that a model gets mostly wrong is often mislabelled, as by a text that was cut short.
            trust = 0.5 + 1.4 * (kept @ self.wanted) / (kept.sum() + total + 1)
            total = (total + size @ chance) / 2
        found: Array = np.minimum(size / (total + 500), 0.1) * trust * (50 if self.altered else 100)
        return found


def load(path: Path) -> list[dict[str, Any]]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    suffixes = PublicSuffixList()
    for row in rows:
        host = urlsplit(row["url"]).hostname or ""
        row["site"] = zlib.crc32((suffixes.privatesuffix(host) or host).encode())
    return rows


def examples(row: dict[str, Any]) -> list[Example]:
    """The page as it is, and altered: few articles in the data are short, plain or not in English."""
    document = readable(Document(row["html"]))
    outline, head = read(document, NEVER_MAIN), head_of(document)
    if not outline.blocks:
        return []
    page, site = Page(outline, head), row["site"]
    if "want" in row:
        wanted, size = labels.from_text(outline, row["want"]), sum(map(len, row["want"].split()))
        example = Example(site, page, row["type"], wanted, labelled_size=size)
    else:
        example = Example(site, page, "article", *labels.from_passages(outline, row["with"], row["without"]))
    if page.size @ example.wanted <= len(row.get("want", "")) / 4:
        return []
    if row.get("type") not in ("article", "documentation"):
        return [example]
    return [example, _altered(example, outline, head, random.Random(row["url"]))]


def _altered(example: Example, outline: Outline, head: Head, chance: random.Random) -> Example:
    shorter, origins = _shortened(outline, example.wanted, chance.randint(2, 14))
    if chance.random() < 0.15:
        shorter.labels = shorter.tags
        for block in shorter.blocks:
            block.label = ""
    page = Page(shorter, head)
    if chance.random() < 0.3:
        for tokens in (page.words, page.head):
            tokens.buckets ^= 0x5555  # Other words, which recur as the true ones do.
    return Example(example.site, page, example.page_type, example.wanted[origins], altered=True)


def _shortened(outline: Outline, wanted: Array, spared: int) -> tuple[Outline, list[int]]:
    """The page without a stretch from the middle of its content, and where each of its blocks was before."""
    content = (wanted > 0.5).nonzero()[0]
    cut = range(content[spared], content[-1]) if len(content) > spared + 1 else range(0)
    gone = {
        element.mem_id
        for element, start, end in zip(outline.elements, outline.starts, outline.ends, strict=True)
        if start in cut and end - 1 in cut
    }
    origins = {node.mem_id: index for index, block in enumerate(outline.blocks) for node in block.nodes}
    shorter = Outline(outline.elements[0], outline.skipped, gone)
    if not shorter.blocks:
        shorter = Outline(outline.elements[0], outline.skipped)
    return shorter, [origins.get(block.nodes[0].mem_id, 0) for block in shorter.blocks]
