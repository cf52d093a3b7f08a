"""Compare Markdown from different converters, which never agree to the letter."""

import re
from collections import Counter
from dataclasses import dataclass, field

from benchmarks.harness import BenchmarkError
from benchmarks.harness.timing import Run

_LINK_TARGET = re.compile(r"\]\([^)\n]*\)")
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Page:
    """Pages are equal if their names are, which leaves the text to `agreement`."""

    name: str
    markdown: str = field(compare=False, repr=False)


def agreement(runs: dict[str, list[Run]], at_least: float) -> str:
    """Require that each command's words are close to the first command's, and say how close."""
    baseline, *others = runs
    expected = _texts(runs[baseline][0])
    shares = {name: _share(expected, _texts(runs[name][0])) for name in others}
    worst = min(shares, key=shares.__getitem__)
    if shares[worst] < at_least:
        raise BenchmarkError(f"{worst} shares only {shares[worst]:.1%} of its words with {baseline}")
    return f"Page by page, every command's words agree with the first's to {shares[worst]:.1%} or more."


def _texts(run: Run) -> dict[str, str]:
    return {page.name: page.markdown for page in run.output if isinstance(page, Page)}


def _share(expected: dict[str, str], found: dict[str, str]) -> float:
    """The words that both have, over the words that either has."""
    both = either = 0
    for name, markdown in expected.items():
        ours, theirs = _words(markdown), _words(found[name])
        both += (ours & theirs).total()
        either += (ours | theirs).total()
    return both / either if either else 0


def _words(markdown: str) -> Counter[str]:
    return Counter(_WORD.findall(_LINK_TARGET.sub(" ", markdown)))
