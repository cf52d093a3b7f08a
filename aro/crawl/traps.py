"""Notices a URL pattern that leads on and on to pages with nothing new, as an endless calendar does.

Reading a page's words is slow, so only now and then is a pattern watched, and only until it shows something
new. On an ordinary site that is the second page.
"""

import re
import shlex
from contextlib import suppress

from aro import urls
from aro.effects import Effects
from aro.errors import AroError
from aro.http.response import Response
from aro.store.frontier import Page

NOTHING_NEW = "pages with nothing new"

_SAMPLE = 23  # one page in so many is considered; a prime, so as not to keep step with a site's layout
_LONGEST_PAUSE = 128  # samples, between watches that found nothing wrong
_EVIDENCE = 40  # pages
_NEW_WORDS = 34  # in all of them together: room for the names of months, long and short, and some years
_PATIENCE = 5000  # pages of other patterns, after which a watch is given up
_MOST_WATCHED, _MOST_KEPT = 4, 1000

_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_PART = rf"(?i)%[0-9a-f]{{2}}|(?P<whole>(?<=[/=])-?\d+)|(?P<number>\d+)|(?P<month>\b(?:{_MONTH})\b)|."
_ANY = {"whole": r"-?\d+", "number": r"\d+", "month": "[A-Za-z]+"}
_HAS_DATE = r"(?i)(?<!\d)\d{4}[-/]\d\d?(?!\d)|(?:date|day|week|month|year)[=/]"
_CALENDAR_NAMES = {"date", "day", "week", "month", "year", "view", "d", "m", "y"}
_WORD = r"\d+(?:[-:/]\d+)+|\w+"
_DATE_OR_TIME = r"\d+(?:[-:/]\d+)+|[012]?\d|3[01]"


def pattern_of(url: str) -> str:
    """A regular expression for the URLs that differ from this one only in numbers and months."""

    def general(part: re.Match[str]) -> str:
        return _ANY.get(part.lastgroup or "") or (part[0] if part[0] in "&-~" else re.escape(part[0]))

    return re.sub(_PART, general, url[url.index("/", len("https://")) :])


class _Watch:
    def __init__(self, page: Page, pattern: str) -> None:
        self.has = re.compile(rf"https?://{re.escape(page.host)}{pattern}(?:&|\Z)").match
        # The note names no page, so that every worker writes the same one.
        exclude = shlex.quote(f"{re.escape(page.host)}{pattern}($|&)")
        self.note = f"{NOTHING_NEW} (if they have no end, add --exclude {exclude})"
        self.pages = self.new_words = self.others = 0
        self._known: set[str] = set()
        self._calendar = _names(page.key) | _CALENDAR_NAMES if re.search(_HAS_DATE, page.key) else set()

    def read(self, page: Page, response: Response, effects: Effects) -> None:
        words = _words(response, page.key)
        words.update(urls.key(url) for links in effects.links for url in links.urls if self._leads_out(url))
        self.new_words += len(words - self._known) if self.pages else 0
        self._known |= words
        self.pages += 1

    def _leads_out(self, url: str) -> bool:
        """A calendar's links to its days add nothing, while an archive's links to articles do."""
        if self._calendar and _names(url) <= self._calendar and re.search(_HAS_DATE, url):
            return False
        return not self.has(urls.key(url))


class Traps:
    def __init__(self) -> None:
        self._countdown = _SAMPLE
        self._watches: dict[str, _Watch] = {}  # by host and pattern
        self._pauses: dict[str, tuple[int, int]] = {}  # samples left, and in all

    def observe(self, page: Page, response: Response, effects: Effects) -> None:
        """Adds a note to the effects of a page that is in a trap."""
        self._countdown -= 1
        if not self._countdown:
            self._countdown = _SAMPLE
            self._consider(page)
        if self._watches:
            for name, watch in list(self._watches.items()):
                self._follow_up(name, watch, page, response, effects)

    def _consider(self, page: Page) -> None:
        """Only a pattern whose pages link to more of the same can be endless."""
        if page.depth < 3 or not page.referrer or "#" in page.key:
            return
        pattern = pattern_of(page.key)
        name = page.host + pattern
        left, length = self._pauses.get(name, (0, 0))
        if left:
            self._pauses[name] = (left - 1, length)
        elif len(self._watches) < _MOST_WATCHED and pattern == pattern_of(urls.key(page.referrer)):
            self._watches.setdefault(name, _Watch(page, pattern))

    def _follow_up(self, name: str, watch: _Watch, page: Page, response: Response, effects: Effects) -> None:
        if not watch.has(page.key):
            watch.others += 1
            if watch.others > _PATIENCE:
                self._dismiss(name)
            return
        watch.others = 0
        if watch.pages < _EVIDENCE:
            with suppress(AroError):
                watch.read(page, response, effects)
                if watch.new_words <= _NEW_WORDS:
                    return
            self._dismiss(name)
        else:
            effects.notes += [watch.note] * (_EVIDENCE + 1 if watch.pages == _EVIDENCE else 1)
            watch.pages += 1

    def _dismiss(self, name: str) -> None:
        del self._watches[name]
        if len(self._pauses) == _MOST_KEPT:
            self._pauses.clear()
        length = min(2 * self._pauses.get(name, (0, 0))[1] + 1, _LONGEST_PAUSE)
        self._pauses[name] = (length, length)


def _names(url: str) -> set[str]:
    return set(re.findall("[a-z]+", url.lower()))


def _words(response: Response, url: str) -> set[str]:
    """What a page says and shows, less dates, times and the numbers that its URL gives away."""
    if response.is_html:
        from aro.html.text import text_of

        root = response.document.root
        text = text_of(root.css_first("body") or root)
        images = {image.attrs.sget("src") for image in root.css("img[src]")}
    else:
        text, images = response.markup(), set()
    given = {str(int(number) + step) for number in re.findall(r"\d{1,18}", url) for step in (-1, 0, 1)}
    words = set(re.findall(_WORD, text)) - given
    return {word for word in words if not re.fullmatch(_DATE_OR_TIME, word)} | images
