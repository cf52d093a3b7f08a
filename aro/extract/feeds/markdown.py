"""A feed for reading. It goes by way of HTML, so that one converter does all the escaping."""

import re
from collections.abc import Iterator
from html import escape

from aro.extract.feeds.fields import Entry, Feed


def feed_markdown(feed: Feed) -> str:
    from aro.html.document import Document
    from aro.html.markdown import to_markdown

    pieces = [
        f"<h1>{_linked(feed['title'], feed['link'])}</h1><p>{escape(feed['description'] or '')}",
        *(piece for entry in feed["entries"] for piece in _pieces(entry)),
    ]
    # One at a time, so that a tag left open in one entry cannot swallow the next.
    converted = (to_markdown(Document(piece).root, None).strip() for piece in pieces if piece)
    return "\n\n".join(filter(None, converted))


def _pieces(entry: Entry) -> Iterator[str]:
    facts = [entry["published"] or entry["updated"], entry["author"], ", ".join(entry["categories"])]
    yield f"<h2>{_linked(entry['title'], entry['link'])}</h2><p>{escape(' · '.join(filter(None, facts)))}"
    body = entry["content"] or entry["summary"] or ""
    yield body if re.search(r"<[a-zA-Z]", body) else body.replace("\n\n", "<p>")
    yield "".join(f"<p>Enclosure: {_linked(file['type'], file['url'])}" for file in entry["enclosures"])


def _linked(text: str | None, url: str | None) -> str:
    label = escape(text or url or "Untitled")
    return f'<a href="{escape(url)}">{label}</a>' if url else label
