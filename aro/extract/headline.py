"""A page's own title, without the name of its site."""

import re
from typing import NamedTuple

from aro.extract.meta_tags import MetaTags
from aro.html.document import Document, Node
from aro.html.text import text_of

_SEPARATOR = re.compile(r"( (?:[-–—|·•»/]|::|--) |\| ?)")
_HEADINGS_TRIED = 8
_LONGEST = 300
_ALIKE = 0.2
_WORDS_IN_A_SITE_NAME = 4


class Headline(NamedTuple):
    text: str | None
    heading: Node | None  # The `<h1>` that is most like it.


def headline(document: Document, meta_tags: MetaTags, site_name: str | None) -> Headline:
    """The top heading, if the titles for tabs and link previews agree with it; else the best of those."""
    declared = [*meta_tags.meta("og:title", "twitter:title"), *meta_tags.of_work("headline"), document.title]
    site = _key(site_name or "")
    titles = [_without_site(title[:_LONGEST], site) for title in declared if title][:_HEADINGS_TRIED]
    text = next((title for title in titles if _key(title) != site), titles[0] if titles else None)
    shown = [
        (text_of(node).rstrip(" ¶\u200b").removesuffix(" #"), node)
        for node in document.root.css("h1")[:_HEADINGS_TRIED]
    ]
    shown = [(line, node) for line, node in shown if len(line) <= _LONGEST and _key(line) not in ("", site)]
    if not shown:
        return Headline(text, None)
    line, heading = max(shown, key=lambda each: _likeness(each[0], titles))
    return Headline(line if not titles or _likeness(line, titles) >= _ALIKE else text, heading)


def _without_site(title: str, site: str) -> str:
    parts = _SEPARATOR.split(title)
    if len(parts) == 1:
        return title
    if site and _key(parts[0]) == site:
        return "".join(parts[2:]).strip() or title
    last = _key(parts[-1])
    if (site and (site in last or last in site)) or len(parts[-1].split()) <= _WORDS_IN_A_SITE_NAME:
        parts = parts[:-2]
    return "".join(parts).partition(" | ")[0] or title


def _likeness(heading: str, titles: list[str]) -> float:
    """The largest share of words that it has in common with a title."""
    words = set(_key(heading).split())
    others = (set(_key(title).split()) for title in titles)
    return max((len(words & other) / len(words | other) for other in others), default=0)


def _key(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))
