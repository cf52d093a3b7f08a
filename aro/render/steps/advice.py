"""Tells the user of a list that was read only in part, and which step would read all of it."""

import re
from collections.abc import Awaitable, Callable, Hashable

from aro.errors import AroError
from aro.html import list_signs
from aro.http.response import Response

_EVERY = 64


class _Sample:
    """Picks the pages to look at, since a look at each would slow a crawl.

    Those are the first pages of each group and a few later ones, or all once one has shown something.
    """

    def __init__(self, first: int, most_groups: int) -> None:
        self._first = first
        self._most_groups = most_groups  # further groups count as one
        self._seen: dict[Hashable, int] = {}
        self._whole: set[Hashable] = set()

    def takes(self, group: Hashable) -> bool:
        group = self._known(group)
        self._seen[group] = count = self._seen.get(group, 0) + 1
        return count <= self._first or not count % _EVERY or group in self._whole

    def take_all(self, group: Hashable) -> None:
        self._whole.add(self._known(group))

    def _known(self, group: Hashable) -> Hashable:
        return group if group in self._seen or len(self._seen) < self._most_groups else None


class ListAdvice:
    def __init__(self, *, has_script: bool = True) -> None:
        """Without a script, the user has only the flags of a command."""
        self._has_script = has_script
        self._markup = _Sample(30, most_groups=100)
        self._scrolling = _Sample(2, most_groups=20)  # a browser tries that out, which costs more

    def for_served(self, response: Response, kind: Hashable) -> list[str]:
        return self._for_markup(response, (kind, response.url.count("/")))

    async def for_rendered(
        self, page: Response, grows_when_scrolled: Callable[[], Awaitable[bool]] | None
    ) -> list[str]:
        # Pages with the same first folder and depth are likely to be alike.
        parts = page.url.partition("?")[0].split("/")[2:]
        section = re.sub(r"\d+", "", "/".join(parts[:2])), len(parts)
        if remarks := self._for_markup(page, section):
            return remarks
        if grows_when_scrolled and self._scrolling.takes(section) and await grows_when_scrolled():
            self._scrolling.take_all(section)
            return [self._to_scroll()]
        return []

    def _for_markup(self, response: Response, group: Hashable) -> list[str]:
        if not (self._markup.takes(group) and response.is_html and response.ok):
            return []
        if remarks := self._remarks(response):
            self._markup.take_all(group)
        return remarks

    def _remarks(self, response: Response) -> list[str]:
        content = response.content.lower()
        may_click = list_signs.may_offer_more(content)
        may_scroll = not response.was_rendered and list_signs.may_scroll(content)
        if not (may_click or may_scroll):
            return []
        from aro.html.partial_lists import load_more_control, scrolls_endlessly

        try:
            root = response.document.root
        except AroError:  # whoever reads the page is told why it cannot be parsed
            return []
        if may_click and (control := load_more_control(root)):
            return [self._to_click(control)]
        return [self._to_scroll()] if may_scroll and scrolls_endlessly(root) else []

    def _to_scroll(self) -> str:
        remedy = 'steps: [{ scroll: "end" }]' if self._has_script else "--scroll"
        return f"pages that load more as they are scrolled (to read all, add {remedy})"

    def _to_click(self, control: str) -> str:
        steps = f'steps: [{{ click: "{control}", repeat: true }}]'
        remedy = f"add {steps}" if self._has_script else f"write a script with {steps}"
        return f'pages with a "load more" control (to read all, {remedy})'
