"""The terminal reader: pages with numbered links, and a history."""

import shutil
import sys
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from aro import urls
from aro.errors import AroError, printable, shorten
from aro.html.text import text_of
from aro.http.response import Response
from aro.pages.presentation import Presentation, document_of
from aro.pages.terminal import Stretch, styled

_KEYS = "number or URL: open · b: back · f: forward · l: links · m: main text · q: quit"


class _View:
    """Lines with numbered links, and how far down them the reader is."""

    def __init__(
        self, response: Response, text: Iterable[Stretch], links: list[str], *, is_list: bool = False
    ) -> None:
        self.response = response
        self.links = links
        self.is_list = is_list
        self._coming = iter(text)
        self._lines: list[str] = []
        self._reach = 0.0
        self._top = 0

    def scroll(self, screens: int) -> None:
        if self._has_line(top := max(0, self._top + screens * _height())):
            self._top = top

    def screenful(self) -> tuple[list[str], str]:
        """The lines in sight, and a remark on where they are."""
        bottom = self._top + _height()
        goes_on = self._has_line(bottom)
        read = int(100 * self._reach * bottom / len(self._lines)) if goes_on else 100
        keys = " · Enter: down · u: up" if goes_on or self._top else ""
        return self._lines[self._top : bottom], f"({read}%){keys}"

    def _has_line(self, index: int) -> bool:
        while index >= len(self._lines) and (stretch := next(self._coming, None)):
            self._lines += stretch.lines
            self._reach = stretch.reach
        return index < len(self._lines)


class Browser:
    def __init__(
        self, get: Callable[[str], Response], typed: Callable[[str], None], shown: Presentation
    ) -> None:
        """`typed` is told of each address that is the user's own, and not a page's."""
        self._get = get
        self._typed = typed
        self._shown = shown
        self._history: list[_View] = []
        self._at = -1

    def open(self, url: str) -> None:
        view = _page(self._get(url), self._shown)
        self._at += 1
        self._history[self._at :] = [view]

    def show(self) -> str:
        """Print a screenful, and give the prompt."""
        view = self._history[self._at]
        lines, place = view.screenful()
        if sys.stdout.isatty():
            print("\x1b[H\x1b[2J", end="")
        print("\n".join(lines))
        return f"\n{printable(shorten(view.response.url, 50))} {place}\n{_KEYS}\n> "

    def obey(self, command: str) -> None:
        view = self._history[self._at]
        match command:
            case "":
                view.scroll(1)
            case "u" | "up":
                view.scroll(-1)
            case "b" | "back":
                self._turn(-1, "earlier")
            case "f" | "forward":
                self._turn(1, "later")
            case "l" | "links":
                self._history[self._at] = _page(view.response, self._shown) if view.is_list else _links(view)
            case "m" | "main":
                self._shown = replace(self._shown, main=not self._shown.main)
                self._history[self._at] = _page(view.response, self._shown)
            case _ if command.isdecimal():
                numbered = {str(number): url for number, url in enumerate(view.links, 1)}
                if command not in numbered:
                    raise AroError(f"this page has no link {command}")
                self.open(numbered[command])
            case _ if "." in command or "://" in command:
                self._typed(command)
                self.open(command)
            case _:
                raise AroError(f"unknown command `{command}`", _KEYS)

    def _turn(self, step: int, which: str) -> None:
        if not 0 <= self._at + step < len(self._history):
            raise AroError(f"there is no {which} page")
        self._at += step


def _page(response: Response, shown: Presentation) -> _View:
    document_of(response)  # a file that is no page is an error; an empty page is only empty
    links: list[str] = []
    try:
        return _View(response, styled(shown.piece(shown.article(response)), links), links)
    except AroError as error:
        return _View(response, [Stretch([f"({error.message}. {error.hint or ''})"])], links)


def _links(page: _View) -> _View:
    """Menus are left out of the page, so this is the way to them."""
    document, labels = document_of(page.response), dict.fromkeys(page.links, "")
    for link in document.root.css("a[href]"):
        url = urls.resolve(link.attrs.sget("href"), document.base)
        if url and urls.is_web(url) and not labels.get(url):
            labels[url] = shorten(text_of(link), 40)
    width = shutil.get_terminal_size().columns - 1
    rows = (f"[{number}] {label}  {url}" for number, (url, label) in enumerate(labels.items(), 1))
    lines = [shorten(printable(row), width) for row in rows]
    return _View(page.response, [Stretch(lines)], list(labels), is_list=True)


def _height() -> int:
    """A pipe gets the whole page."""
    return max(5, shutil.get_terminal_size().lines - 5) if sys.stdout.isatty() else sys.maxsize
