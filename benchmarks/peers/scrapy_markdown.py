"""Save each HTML page as a Markdown file with Scrapy and turbohtml, and keep a list of them."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

import turbohtml
from scrapy import Request
from scrapy.http import HtmlResponse, Response
from scrapy_runner import WEB_LINKS, TunedSpider, UsualSpider, run

FOLDER = Path("manual")
FURNITURE = "[role=navigation], [role=search], a.headerlink"
# By default a list in a table cell would stay HTML.
STYLE = turbohtml.Markdown(tables=turbohtml.Markdown.Tables(cell_blocks="text"))


def save(response: Response, document: turbohtml.Document) -> dict[str, str]:
    """Write what aro writes: the body without its navigation, and with absolute links."""
    url = response.url.partition("#")[0]
    body = document.select_one("body")
    body.remove(FURNITURE)
    body.resolve_links(url)
    file = FOLDER / f"{Path(url).stem}-{sha256(url.encode()).hexdigest()[:12]}.md"
    file.write_text(body.to_markdown(STYLE), encoding="utf-8")
    return {"url": url, "title": document.select_one("title").text, "file": str(file)}


class Usual(UsualSpider):
    def parse(self, response: Response) -> Iterator[dict[str, str] | Request]:
        if isinstance(response, HtmlResponse):
            yield save(response, turbohtml.parse(response.text))
            yield from response.follow_all(css=WEB_LINKS)


class Tuned(TunedSpider):
    """It parses each page once, and takes the links from the converter's tree."""

    def parse(self, response: Response) -> Iterator[dict[str, str] | Request]:
        if isinstance(response, HtmlResponse):
            document = turbohtml.parse(response.text, positions=False)
            yield from self.follow(response, [link.attrs["href"] for link in document.select("a[href]")])
            yield save(response, document)


if __name__ == "__main__":
    FOLDER.mkdir()
    run(Usual, Tuned)
