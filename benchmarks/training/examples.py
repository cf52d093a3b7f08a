"""Labelled pages as examples to learn from."""

import json
import lzma
import random
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from publicsuffixlist import PublicSuffixList

from aro.extract.article.features import Page
from aro.extract.article.outline import Outline
from aro.extract.article.reading import read
from aro.extract.article.selection import NEVER_MAIN
from aro.extract.article.tokens import Array
from aro.html.document import Document

_RUN = 4  # This many words in a row, found in the labelled text, are taken to be part of it.


@dataclass
class Example:
    row: dict[str, Any]
    site: int
    document: Document
    page: Page
    wanted: Array  # For each block, the share of it that is main content.
    altered: bool

    @property
    def weights(self) -> Array:
        """About what a mistake on each block costs in F1."""
        size = self.page.size + 15
        return np.minimum(size / (size @ self.wanted + 500), 0.1) * (50 if self.altered else 100)


def load(path: Path) -> list[dict[str, Any]]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    suffixes = PublicSuffixList()
    for row in rows:
        host = urlsplit(row["url"]).hostname or ""
        row["site"] = zlib.crc32((suffixes.privatesuffix(host) or host).encode())
    return rows


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def word_f1(got: str, want: str) -> float:
    ours, theirs = Counter(words(got)), Counter(words(want))
    size = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / size if size else 1.0


def examples(row: dict[str, Any]) -> list[Example]:
    """The page as it is, and altered: the data has few pages that are short, plain or not in English."""
    document = Document(row["html"])
    outline = read(document, NEVER_MAIN)
    if not outline.blocks:
        return []
    wanted = _wanted(outline, row["want"])
    page = Page(outline, document.title)
    if page.size @ wanted < len(row["want"]) / 4:
        return []
    chance = random.Random(row["url"])
    spared = chance.randint(4, 20) if row["type"] in ("article", "documentation") else page.count
    shorter, left = _shortened(outline, wanted, spared)
    if chance.random() < 0.25:
        shorter.labels = shorter.tags
        for block in shorter.blocks:
            block.label = ""
    altered = Page(shorter, document.title)
    if chance.random() < 0.5:
        altered.words.buckets = np.zeros_like(altered.words.buckets)
    return [
        Example(row, row["site"], document, page, wanted, False),
        Example(row, row["site"], document, altered, left, True),
    ]


def _wanted(outline: Outline, want: str) -> Array:
    runs = set(_runs(words(want)))
    lines = {tuple(words(line)) for line in want.split("\n")} - {()}
    blocks = [words(block.text) for block in outline.blocks]
    stream = [word for block in blocks for word in block]
    covered = np.zeros(len(stream))
    for start, run in enumerate(_runs(stream)):
        if run in runs:
            covered[start : start + _RUN] = 1
    ends = np.cumsum([len(block) for block in blocks])
    shares = np.array(
        [
            covered[end - len(block) : end].sum() / (len(block) or 1)
            for block, end in zip(blocks, ends, strict=True)
        ]
    )
    # A line that the page has twice and the label once, such as a heading in a table of contents.
    found = {tuple(block) for block, share in zip(blocks, shares, strict=True) if share == 1}
    exact = [tuple(block) in lines and tuple(block) not in found for block in blocks]
    return np.where(exact, 1.0, shares)


def _runs(stream: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(stream[shift:] for shift in range(_RUN)), strict=False))


def _shortened(outline: Outline, wanted: Array, spared: int) -> tuple[Outline, Array]:
    """The page without a stretch from the middle of its content."""
    content = (wanted > 0.5).nonzero()[0]
    cut = range(content[spared], content[-2]) if len(content) > spared + 2 else range(0)
    gone = {
        element.mem_id
        for element, start, end in zip(outline.elements, outline.starts, outline.ends, strict=True)
        if start in cut and end - 1 in cut
    }
    read_before = {block.nodes[0].mem_id: share for block, share in zip(outline.blocks, wanted, strict=True)}
    shorter = Outline(outline.elements[0], outline.skipped, gone)
    if not shorter.blocks:
        shorter = Outline(outline.elements[0], outline.skipped)
    return shorter, np.array([read_before.get(block.nodes[0].mem_id, 0) for block in shorter.blocks])
