"""Measures of an extracted text against a page's labels."""

import re
import unicodedata
from collections import Counter

_RUN = 4


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def runs(stream: list[str]) -> list[tuple[str, ...]]:
    """Each four words in a row."""
    return list(zip(*(stream[shift:] for shift in range(_RUN)), strict=False))


def squeezed(text: str) -> str:
    return "".join(words(unicodedata.normalize("NFKC", text)))


def word_f1(got: str, want: str) -> float:
    ours, theirs = Counter(words(got)), Counter(words(want))
    size = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / size if size else 1.0


def run_overlap(got: str, want: str) -> tuple[float, float]:
    """Precision and recall over runs of words."""
    ours, theirs = Counter(runs(words(got))), Counter(runs(words(want)))
    shared = (ours & theirs).total()
    return shared / (ours.total() or 1), shared / (theirs.total() or 1)


def passage_f1(got: str, held: list[str], lacked: list[str]) -> float:
    flat = squeezed(got)
    right, extra = (sum(squeezed(passage) in flat for passage in passages) for passages in (held, lacked))
    return 2 * right / size if (size := right + extra + len(held)) else 1.0
