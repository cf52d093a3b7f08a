"""usage: aro browse URL   (or just: aro URL)

Reads pages in the terminal, with numbered links.
Example: aro https://practice.test/
"""

import asyncio
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from aro import urls
from aro.app.flags import NETWORK_FLAGS
from aro.app.reading import Reader
from aro.cli.arguments import parsed
from aro.cli.loop import runner
from aro.cli.pages import PAGE_FLAGS, READING_DEFAULTS, presentation
from aro.diagnostics import AroError, printable, shorten
from aro.html.text import text_of
from aro.net.response import Response
from aro.pages.presentation import READABLE, Presentation, document_of
from aro.pages.terminal import styled

FLAGS = {
    name: PAGE_FLAGS[name] for name in ("main-content", "images", "keep-header", "exclude", *NETWORK_FLAGS)
}
_KEYS = "number or URL: open · b: back · f: forward · l: links · m: main text · q: quit"


class _View:
    """A page as lines, and how far down it the reader is."""

    def __init__(self, response: Response, shown: Presentation) -> None:
        self.response = response
        self.links: list[str] = []
        self.top = 0
        self.is_list = False
        document_of(response)  # a file that is no page is an error; an empty page is only empty
        try:
            self.lines = styled(shown.piece(shown.article(response)), self.links).splitlines()
        except AroError as error:
            self.lines = [f"({error.message}. {error.hint or ''})"]

    def list_links(self) -> None:
        """Menus are left out of the page, so this is the way to them."""
        document, labels = document_of(self.response), dict.fromkeys(self.links, "")
        for link in document.root.css("a[href]"):
            url = urls.resolve(link.attrs.sget("href"), document.base)
            if url and urls.is_web(url) and not labels.get(url):
                labels[url] = shorten(text_of(link), 40)
        width = shutil.get_terminal_size().columns - 1
        self.links, self.top, self.is_list = list(labels), 0, True
        rows = (f"[{number}] {label}  {url}" for number, (url, label) in enumerate(labels.items(), 1))
        self.lines = [shorten(printable(row), width) for row in rows]


class _Browser:
    def __init__(self, loop: asyncio.Runner, reader: Reader, shown: Presentation) -> None:
        self._loop = loop
        self._reader = reader
        self._shown = shown
        self._history: list[_View] = []
        self._at = -1

    def open(self, url: str) -> None:
        view = _View(self._loop.run(self._reader.get(url, accept=READABLE)), self._shown)
        self._at += 1
        self._history[self._at :] = [view]

    def show(self) -> str:
        """Print a screenful, or in a pipe the whole page, and give the prompt."""
        view = self._history[self._at]
        height = self._height(view)
        if sys.stdout.isatty():
            print("\x1b[H\x1b[2J", end="")
        print("\n".join(view.lines[view.top : view.top + height]))
        read = min(100, 100 * (view.top + height) // max(len(view.lines), 1))
        more = " · Enter: down · u: up" if len(view.lines) > height else ""
        return f"\n{printable(shorten(view.response.url, 50))} ({read}%){more}\n{_KEYS}\n> "

    def obey(self, command: str) -> None:
        view = self._history[self._at]
        height = self._height(view)
        if not command:
            view.top += height * (view.top + height < len(view.lines))
        elif command in ("u", "up"):
            view.top = max(0, view.top - height)
        elif command in ("b", "back", "f", "forward"):
            at = self._at + (1 if command[0] == "f" else -1)
            if not 0 <= at < len(self._history):
                raise AroError(f"there is no {'later' if at > 0 else 'earlier'} page")
            self._at = at
        elif command in ("l", "links") and view.is_list:
            self._history[self._at] = _View(view.response, self._shown)
        elif command in ("l", "links"):
            view.list_links()
        elif command in ("m", "main"):
            self._shown = replace(self._shown, main=not self._shown.main)
            self._history[self._at] = _View(view.response, self._shown)
        elif command.isdecimal():
            if not 1 <= int(command[:9]) <= len(view.links):
                raise AroError(f"this page has no link {command}")
            self.open(view.links[int(command) - 1])
        elif "." in command or "://" in command:
            self._reader.given.add_urls(command)
            self.open(command)
        else:
            raise AroError(f"unknown command `{command}`", _KEYS)

    @staticmethod
    def _height(view: _View) -> int:
        return max(5, shutil.get_terminal_size().lines - 5) if sys.stdout.isatty() else len(view.lines) + 1


def main(arguments: list[str]) -> int:
    (url,), options = parsed(arguments, __doc__, FLAGS, "the URL")
    with runner() as loop:
        reader = loop.run(_reader(options, url))
        try:
            browser = _Browser(loop, reader, presentation(options))
            browser.open(url)
            with suppress(EOFError):
                _converse(browser)
        finally:
            loop.run(reader.client.close())
    return 0


async def _reader(options: Mapping[str, Any], url: str) -> Reader:
    return Reader(READING_DEFAULTS | dict(options), [url])


def _converse(browser: _Browser) -> None:
    prompt = browser.show()
    while (command := input(prompt).strip()) not in ("q", "quit", "exit"):
        try:
            browser.obey(command)
            prompt = browser.show()
        except AroError as error:
            print(error, file=sys.stderr)
            prompt = "> "
