"""The links from a page to more pages of its kind: the next page of a list, or a record's siblings."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from aro import urls
from aro.html.addresses import is_login_address, is_logout_address
from aro.html.document import Document, Node
from aro.html.links import link_targets
from aro.html.pagers import NEXT_WORDS
from aro.html.selectors import selector
from aro.html.text import text_of
from aro.html.visibility import FOR_SCREEN_READERS
from aro.suggest.names import css_string, is_generated

_WORDS = rf"""{NEXT_WORDS}
    | (?:load|show|view|see)\ more (?:\ (?:results|products|posts|articles|stories|items))?"""
_NEXT_WORDS = re.compile(rf"\W*(?:{_WORDS})\W*", re.IGNORECASE | re.VERBOSE)
_ARROWS = (">", "›", "→", "❯", "»", ">>")
_MAY_SAY_NEXT = re.compile(f"[>›→❯»]|{_WORDS}", re.IGNORECASE | re.VERBOSE)
_PAGERS = ("[class*=pagination]", "[class*=pager]", "[class*=paging]", "[class*=Pagination]", "nav")
_CURRENT = ("[aria-current]", ".current", ".active", ".selected", ".is-active", ".is-current")
_NEXT_NAME = re.compile(r"(?:^|pag.*)next(?:[-_]*(?:page|link|btn|button))*$", re.IGNORECASE)
_DATA_ATTRIBUTE = re.compile(r"data-[a-z-]+")
_PAGE_NUMBER = re.compile(r"(?:page|pagina|seite|strona|sayfa)\W?\d", re.IGNORECASE)
_MOST_LABELS = 12
_LONGEST_LABEL = 30


def next_page(document: Document) -> tuple[str, str] | None:
    """A selector that holds on every page, since it says what its link is for; and that link's URL."""
    best, best_signs = None, (False, False)
    for css in _next_selectors(document.root):
        hrefs = link_targets(document.root, selector(css))
        targets = {urls.defragment(urls.resolve(href, document.base) or "") for href in hrefs}
        if len(targets) != 1 or not (url := next(on_same_site(document, targets), None)):
            continue
        # The next slide of a banner and the next article are marked alike, but they show a headline.
        is_brief = not _shows_headline(selector(css).nodes(document.root)[0])
        signs = _continues(document.url or "", url), is_brief
        if all(signs):
            return css, url
        if signs > best_signs:
            best, best_signs = (css, url), signs
    return best


def _continues(url: str, following: str) -> bool:
    """Whether `following` has a page number, or differs from `url` only by numbers or a query."""
    stem, following_stem = (re.sub(r"[\d/_-]|\?.*", "", each) for each in (url, following))
    return stem == following_stem or bool(_PAGE_NUMBER.search(following))


def _shows_headline(link: Node) -> bool:
    unshown = link.css(", ".join(f".{name}" for name in FOR_SCREEN_READERS))
    length = len(text_of(link)) - sum(len(text_of(part)) for part in unshown)
    return length >= _LONGEST_LABEL or link.css_first("h2, h3, h4") is not None


def _next_selectors(root: Node) -> Iterator[str]:
    yield from ("a.next", "a[rel~=next]", "link[rel~=next]")
    for node in root.css("a[href][class*=next i], [class*=next i]:has(> a[href])")[:_MOST_LABELS]:
        for name in node.attrs.sget("class").split():
            if _NEXT_NAME.search(name) and not is_generated(name):
                yield f"a.{name}" if node.tag == "a" else f".{name} > a"
    links = root.css("a[href]")
    for attribute in ("aria-label", "title"):
        labels = (link.attrs.sget(attribute) for link in links)
        yield from (f"a[{attribute}={css_string(label)}]" for label in _saying_next(labels))
    short = ((link, text) for link in links if len(text := " ".join(link.text().split())) < _LONGEST_LABEL)
    texts = [text_of(link) for link, text in short if _MAY_SAY_NEXT.search(text)]
    for text in _saying_next(texts):
        # "See more" also leads from a teaser to another list.
        places = ("", *_PAGERS) if not re.search("(?i)(?:view|see) more", text) else _PAGERS[:-1]
        yield from (f"{place} a:contains({css_string(text)})".lstrip() for place in places)
    marks = (
        f"a[{attribute}={css_string(value)}]"
        for link in links
        for attribute, value in link.attributes.items()
        if value and len(value) < 40 and _DATA_ATTRIBUTE.fullmatch(attribute) and _NEXT_NAME.search(value)
    )
    yield from islice(filter(str.isprintable, marks), _MOST_LABELS)
    for pager in _PAGERS:
        for css in (f"{pager} {current} + {link}" for current in _CURRENT for link in ("a", "* > a")):
            if (selector(css).first(root) or "").isdecimal():
                yield css
        if pager != "nav":
            yield from (f"{pager} a:contains({css_string(arrow)})" for arrow in _ARROWS if arrow in texts)


def _saying_next(labels: Iterable[str]) -> list[str]:
    fitting = (label for label in labels if len(label) < 40 and label.isprintable())
    return list(dict.fromkeys(filter(_NEXT_WORDS.fullmatch, fitting)))[:_MOST_LABELS]


def similar_pages(document: Document) -> list[str]:
    """The links whose addresses have the shape of this page's own."""
    shape = _shape(document.url or "")
    links = (urls.resolve(href, document.base) or "" for href in document.hrefs)
    found = [url for url in on_same_site(document, links) if _shape(url) == shape]
    # At the top of a site, only its length tells the address of a story from that of "About us".
    return sorted(found, key=lambda url: abs(url.count("-") - (document.url or "").count("-")))


def _shape(url: str) -> tuple[object, ...]:
    parts = urls.parts(url)
    *folders, last = re.sub(r"\d+", "0", str(parts.get("path", ""))).rstrip("/").split("/")
    keys = sorted(pair.partition("=")[0] for pair in str(parts.get("query", "")).split("&"))
    return len(folders), folders[:2], last == "0", last.partition(".")[2], keys, last if keys != [""] else ""


def on_same_site(document: Document, links: Iterable[str]) -> Iterator[str]:
    """Other pages of this host, each once. None of them logs in or out."""
    own = document.url or ""
    seen, hosts = {urls.key(own)}, (urls.host(own), urls.www_twin(urls.host(own)))
    for url in map(urls.defragment, links):
        if urls.is_web(url) and urls.host(url) in hosts and urls.key(url) not in seen:
            seen.add(urls.key(url))
            if not (is_logout_address(url) or is_login_address(url)):
                yield url
