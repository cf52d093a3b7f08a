"""Markdown, styled for a terminal."""

from markdown_it.token import Token
from rich.console import Console
from rich.markdown import Markdown

from aro import urls
from aro.diagnostics import printable

_WIDEST = 100


def styled(markdown: str, links: list[str] | None = None) -> str:
    """With `links`, each link gets a number, and its target is put in that place of the list."""
    page = Markdown(printable(markdown))
    if links is not None:
        numbers = {url: number for number, url in enumerate(links, 1)}
        for block in page.parsed:
            block.children = block.children and _numbered(block.children, links, numbers)
    console = Console()
    with console.capture() as captured:
        console.print(page, width=min(console.width, _WIDEST))
    return captured.get()


def _numbered(tokens: list[Token], links: list[str], numbers: dict[str, int]) -> list[Token]:
    marked, target = [], ""
    for token in tokens:
        marked.append(token)
        if token.type == "link_open":
            target = str(token.attrGet("href"))
        elif token.type == "link_close" and urls.is_web(target):
            if target not in numbers:
                links.append(target)
                numbers[target] = len(links)
            marked.append(Token("text", "", 0, content=f"[{numbers[target]}]"))
    return marked
