"""Which blocks of a page its labels call main content."""

from collections import Counter

import numpy as np

from aro.extract.article.outline import Outline
from aro.extract.article.tokens import Array
from benchmarks.training.scores import runs, squeezed, words

UNKNOWN, INFERRED, LABELLED = range(3)


def from_text(outline: Outline, want: str) -> Array:
    """For each block, the share of its words that are in a run of words which the main text has too."""
    wanted = set(runs(words(want)))
    lines = Counter(tuple(words(line)) for line in want.split("\n"))
    blocks = [tuple(words(block.text)) for block in outline.blocks]
    stream = [word for block in blocks for word in block]
    covered = np.zeros(len(stream))
    for start, run in enumerate(runs(stream)):
        if run in wanted:
            covered[start : start + len(run)] = 1
    ends = np.cumsum([len(block) for block in blocks])
    shares = [
        covered[end - len(block) : end].sum() / (len(block) or 1)
        for block, end in zip(blocks, ends, strict=True)
    ]
    # A short line may be in no run, and the page may have it more often than the label does.
    found = Counter(block for block, share in zip(blocks, shares, strict=True) if share == 1)
    unplaced, copies = lines - found, Counter(blocks) - found
    return np.array(
        [
            max(share, min(unplaced[block] / copies[block], 1)) if block and share < 1 else share
            for block, share in zip(blocks, shares, strict=True)
        ]
    )


def from_passages(outline: Outline, held: list[str], lacked: list[str]) -> tuple[Array, Array]:
    """The label of each block, and how it is known, from passages that the main text holds and lacks."""
    blocks, count = outline.blocks, len(outline.blocks)
    texts = [squeezed(block.text) for block in blocks]
    wanted, known = np.zeros(count), np.full(count, UNKNOWN)

    def holders(passage: str) -> list[int]:
        flat = squeezed(passage)
        return [index for index, text in enumerate(texts) if flat and flat in text]

    places = [found for found in map(holders, held) if found]
    if not (unique := [found[0] for found in places if len(found) == 1]):
        return wanted, known
    good = sorted(min(found, key=lambda index: abs(index - np.median(unique))) for found in places)
    # A word or two of boilerplate may well occur in a paragraph too.
    bad = [
        index
        for passage in lacked
        for index in holders(passage)
        if index not in good and (len(passage) > 20 or len(texts[index]) < 120)
    ]
    styles = [
        tuple(outline.labels[box].partition("#")[0] for box in (block.box, outline.parents[block.box]))
        for block in blocks
    ]
    body = {styles[index] for index in good}
    headlines = (outline.starts[box] for box in outline.tagged("h1"))
    start = max((index for index in headlines if index <= good[0]), default=good[0] - 8)
    end = min((index for index in bad if index > good[-1]), default=count)
    for index, block in enumerate(blocks):
        if index < start or (index > end and styles[index] not in body):
            known[index] = INFERRED
        elif good[0] <= index < good[-1] and not block.is_link:
            is_heading = outline.tags[block.box] in ("h2", "h3", "h4")
            if styles[index + is_heading] in body and (is_heading or len(texts[index]) > 60):
                wanted[index], known[index] = 1, INFERRED
    wanted[bad], wanted[good], known[bad + good] = 0, 1, LABELLED
    return wanted, known
