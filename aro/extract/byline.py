"""Who wrote a page and when, from its meta tags or else from the line that its readers see."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice, pairwise

from aro.extract.meta_tags import MetaTags
from aro.html.content import main_element
from aro.html.document import Node
from aro.html.tags import UNSEEN
from aro.html.text import text_of
from aro.values.dates import first_date

_AUTHOR_TAGS = (
    *("citation_author", "author", "article:author", "dc.creator", "dcterms.creator"),
    *("parsely-author", "sailthru.author"),
)
_DATE_TAGS = (
    *("article:published_time", "og:article:published_time", "og:published_time", "itemprop:datepublished"),
    *("citation_publication_date", "citation_date", "dcterms.issued", "dc.date.issued", "dcterms.created"),
    *("parsely-pub-date", "sailthru.date", "datepublished", "pubdate", "publishdate", "publish-date"),
    *("publish_date", "published_time", "publication_date", "dc.date", "dcterms.date", "date"),
)
_AUTHOR_MARKS = (
    "[rel~=author], [itemprop~=author], [class*=author i]:not([class*=authori i]), [class*=byline i],"
    " a[href*='/author/'], a.username"
)
_NAME_MARKS = "[itemprop=name], [rel~=author], [class*=name i], a[href*='/author']"
_DATE_MARKS = (
    "time, relative-time, [itemprop=datePublished], [class*=date i], [class*=publish i], [class*=posted i],"
    " [class*=byline i], [class*=meta i], [class*=author i]"
)
_MARKS_TRIED = 12
_LINES_ABOVE, _LINES_BELOW = 3, 12
_LONGEST_LINE, _LONGEST_LABEL = 200, 20
_WORDS_IN_A_NAME, _WORDS_IN_A_DATE, _WORDS_IN_A_DATELINE = 6, 5, 10
_NOT_READ = UNSEEN | {"svg", "nav", "aside", "select"}
# What is in these is about some other text than the page's own.
_ELSEWHERE_TAGS = ("aside", "nav", "footer", "blockquote")
_ELSEWHERE = re.compile(
    r"(?<![a-z])(?:related|recent|recommended|reviews?|comments|testimonials?|card|teaser)(?![a-z])"
)
_LEVELS_CHECKED = 6

_LABEL = re.compile(r"^(?:.{0,30}?\bby\b|(?:\w+ ){0,2}authors?\b|von\b|par\b|por\b)[:\s]*", re.IGNORECASE)
_AFTER_NAME = re.compile(
    r"\s[-–—/]\s|[|•·]|\s(?:on|in|at|is|[Pp]ublished|[Uu]pdated|[Pp]osted|[Ll]ast)\b|(?:\s\w+\.?)?\s\d.*\d{4}|\s\d"
)
_NO_NAME = re.compile(
    r"^\W*$|^\d+$|://|^www\.|\S@|\w\w\.\w+\.\w\w|[{}<>?!]|^(?:admin|administrator|user|unknown|null|none)$",
    re.IGNORECASE,
)
_BY = re.compile(r"(?:(?:written|posted|words|story) )?by(?::? |:?$)|authors?: ?", re.IGNORECASE)
_STARTS_AS_A_DATE = re.compile(r"\d+\b|\w+[.,]? \d")
_OTHER_EVENT = re.compile(r"update|modified|edited|reviewed|joined", re.IGNORECASE)
_PUBLISHED = re.compile(r"P(?:ublished|osted)\b(?!\s+(?:in|by)\b)[\s:]")
_UPDATED = re.compile(r"Updated[\s:]|Last (?:updated|modified)[\s:]")
_DATE_IN_PATH = re.compile(r"/((?:19|20)\d\d[/-]\d\d[/-]\d\d)\b")


class Byline:
    def __init__(self, meta_tags: MetaTags, root: Node, heading: Node | None) -> None:
        self._meta_tags = meta_tags
        self._root = root
        self._heading = heading

    def author(self, site_name: str | None) -> str | None:
        """Many sites name themselves as the author of everything, so any other name comes first."""
        site = None
        for name in filter(None, self._authors()):
            if name.casefold() != (site_name or "").casefold():
                return name
            site = name
        return site

    def published(self, url: str | None, language: str | None) -> str | None:
        return next(filter(None, (first_date(text, language) for text in self._date_texts(url))), None)

    def _authors(self) -> Iterator[str | None]:
        yield _names(self._meta_tags.of_work("author"))
        yield from (_names(self._meta_tags.meta(tag)) for tag in _AUTHOR_TAGS)
        yield _names(self._meta_tags.of_type("Page", "author"))
        if self._is_product:
            return
        for line, following in pairwise([*self._lines_by_heading, ""]):
            if (label := _BY.match(line)) and not line[label.end() :].islower():
                yield _name_in(line[label.end() :] or following)
        for mark in self._marked(_AUTHOR_MARKS):
            node = mark.css_first(_NAME_MARKS) or mark
            yield _name_in(_LABEL.sub("", node.attrs.sget("content") or text_of(node)))

    def _date_texts(self, url: str | None) -> Iterator[str]:
        yield from self._meta_tags.of_work("datePublished", "dateCreated")
        yield from self._meta_tags.meta(*_DATE_TAGS)
        yield from self._meta_tags.of_type("Page", "datePublished")
        yield from _DATE_IN_PATH.findall(url or "")
        if self._is_product:
            return
        for label, line in pairwise(["", *self._lines_by_heading]):
            if _is_dateline(line) and not (len(label) <= _LONGEST_LABEL and _OTHER_EVENT.search(label)):
                yield line
        for mark in self._marked(_DATE_MARKS):
            attributes, line = mark.attrs, text_of(mark)
            if len(line) <= _LONGEST_LINE and not _OTHER_EVENT.search(attributes.sget("itemprop")):
                yield from (attributes.sget(name) for name in ("datetime", "content", "title"))
                yield line
        text = main_element(self._root).text(separator=" ")
        yield from _after_labels(_PUBLISHED, text)
        # A page that gives only the date of its last change was published then in its present form.
        yield from self._meta_tags.of_work("dateModified")
        yield from _after_labels(_UPDATED, text)
        if "article" in self._meta_tags.meta("og:type"):
            yield from self._meta_tags.meta("article:modified_time")

    @property
    def _is_product(self) -> bool:
        """Then the names and dates that it shows are those of reviews."""
        return any(self._meta_tags.of_type("Product", "name"))

    @cached_property
    def _lines_by_heading(self) -> list[str]:
        if self._heading is None:
            return []
        above = list(islice(_texts_beside(self._heading, "prev", "last_child"), _LINES_ABOVE))
        return [*reversed(above), *islice(_texts_beside(self._heading, "next", "first_child"), _LINES_BELOW)]

    def _marked(self, css: str) -> Iterator[Node]:
        """The first few elements that match and seem to be about the page's own text."""
        marks = (mark for mark in self._root.css(css) if mark.tag not in ("html", "body", "article", "main"))
        return islice(filter(_is_about_page, marks), _MARKS_TRIED)


def _names(texts: Iterable[str]) -> str | None:
    names = (text[label.end() :] if (label := _BY.match(text)) else text for text in texts)
    real = (name for name in names if len(name) <= _LONGEST_LINE and not _NO_NAME.search(name))
    return "; ".join(dict.fromkeys(real)) or None


def _name_in(line: str) -> str | None:
    """The start of the line, if it looks like a name or a handle."""
    if len(line) > _LONGEST_LINE or _STARTS_AS_A_DATE.match(line):
        return None
    name = _AFTER_NAME.split(line)[0].strip(" ,:-")
    words = name.split()
    is_name = len(words) <= _WORDS_IN_A_NAME and not any(word.islower() and len(word) > 3 for word in words)
    return _names([name]) if is_name or len(words) == 1 else None


def _after_labels(label: re.Pattern[str], text: str) -> Iterator[str]:
    for found in islice(label.finditer(text), _MARKS_TRIED):
        yield " ".join(text[found.end() : found.end() + _LONGEST_LINE].split()[:_WORDS_IN_A_DATE])


def _is_dateline(line: str) -> bool:
    return len(line.split()) <= _WORDS_IN_A_DATELINE and not _OTHER_EVENT.search(line)


def _texts_beside(node: Node, sibling: str, child: str) -> Iterator[str]:
    """The texts after or before `node`, nearest first."""
    while True:
        while (beside := getattr(node, sibling)) is None:
            if node.parent is None:
                return
            node = node.parent
        node = beside
        while node.tag not in _NOT_READ and (inner := getattr(node, child)) is not None:
            node = inner
        if text := " ".join((node.text_content or "").split()):
            yield text


def _is_about_page(mark: Node) -> bool:
    node: Node | None = mark
    for _ in range(_LEVELS_CHECKED):
        if node is None or node.tag in ("body", "main", "html"):
            break
        if node.tag == "footer" and node.parent and node.parent.tag == "article":
            break
        if node.tag in _ELSEWHERE_TAGS or _ELSEWHERE.search(node.attrs.sget("class").lower()):
            return False
        node = node.parent
    return True
