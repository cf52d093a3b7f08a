"""Markdown, styled for a terminal."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from markdown_it.token import Token
from rich.console import Console
from rich.markdown import Markdown

from aro import urls
from aro.errors import printable

_WIDEST = 100
_TOKENS_AT_ONCE = 200


class Stretch(NamedTuple):
    lines: list[str]
    reach: float = 1  # the share of the page that is done at its end


def styled(markdown: str, links: list[str] | None = None) -> Iterator[Stretch]:
    """With `links`, each link gets a number, and its target is put in that place of the list."""
    page = Markdown(printable(markdown))
    if links is not None:
        numbers: dict[str, int] = {}
        for block in page.parsed:
            block.children = block.children and list(_numbered(block.children, numbers))
        links += numbers
    return _chunks(page)


def _chunks(page: Markdown) -> Iterator[Stretch]:
    """Styling is slow, so a reader should wait only for what is in sight."""
    console, tokens, cuts = Console(), page.parsed, [0]
    for index, token in enumerate(tokens):
        starts_text = not token.level and token.type in ("heading_open", "paragraph_open")
        if starts_text and index - cuts[-1] >= _TOKENS_AT_ONCE:
            cuts.append(index)
    for start, end in pairwise([*cuts, len(tokens)] if tokens else ()):
        page.parsed = tokens[start:end]
        with console.capture() as captured:
            if start:
                console.line()
            console.print(page, width=min(console.width, _WIDEST))
        yield Stretch(captured.get().splitlines(), end / len(tokens))


def _numbered(tokens: list[Token], numbers: dict[str, int]) -> Iterator[Token]:
    target = ""
    for token in tokens:
        yield token
        if token.type == "link_open":
            target = str(token.attrGet("href"))
        elif token.type == "link_close" and urls.is_web(target):
            yield Token("text", "", 0, content=f"[{numbers.setdefault(target, len(numbers) + 1)}]")
