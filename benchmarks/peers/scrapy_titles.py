"""Save each HTML page's URL and title with Scrapy."""

from collections.abc import Iterator

from crawling import title_and_hrefs
from scrapy import Request
from scrapy.http import HtmlResponse, Response
from scrapy_runner import WEB_LINKS, TunedSpider, UsualSpider, run


class Usual(UsualSpider):
    def parse(self, response: Response) -> Iterator[dict[str, str | None] | Request]:
        if isinstance(response, HtmlResponse):
            yield {"url": response.url.partition("#")[0], "title": response.css("title::text").get()}
            yield from response.follow_all(css=WEB_LINKS)


class Tuned(TunedSpider):
    def parse(self, response: Response) -> Iterator[dict[str, str | None] | Request]:
        if isinstance(response, HtmlResponse):
            # The lxml tree itself, which saves a Selector object for each match.
            document = response.selector.root
            yield {"url": response.url, "title": document.findtext(".//title")}
            yield from self.follow(response, document.xpath("//a/@href", smart_strings=False))


class Lexbor(TunedSpider):
    def parse(self, response: Response) -> Iterator[dict[str, str | None] | Request]:
        if isinstance(response, HtmlResponse):
            title, hrefs = title_and_hrefs(response.body)
            yield {"url": response.url, "title": title}
            yield from self.follow(response, hrefs)


if __name__ == "__main__":
    run(Usual, Tuned, Lexbor)
