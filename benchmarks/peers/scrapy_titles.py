"""Save each HTML page's URL and title with Scrapy, tuned for speed."""

import argparse
from collections.abc import AsyncIterator, Iterator
from urllib.parse import urljoin, urlsplit

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import HtmlResponse, Response

SETTINGS = {
    "ASYNCIO_EVENT_LOOP": "uvloop.Loop",
    "COOKIES_ENABLED": False,
    "DOWNLOADER_STATS": False,
    "LOG_ENABLED": False,
    # Without this, debug records are still built for each page before they are thrown away.
    "LOG_LEVEL": "ERROR",
    "METAREFRESH_ENABLED": False,
    "REFERER_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    # Without Twisted's reactor Scrapy downloads with aiohttp, which is faster.
    "TWISTED_REACTOR_ENABLED": False,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
}


class Usual(Spider):
    """A spider as Scrapy's tutorial teaches it."""

    name = "usual"

    def __init__(self, url: str) -> None:
        super().__init__(start_urls=[url], allowed_domains=[urlsplit(url).hostname])

    async def start(self) -> AsyncIterator[Request]:
        yield Request(self.start_urls[0])

    def parse(self, response: Response) -> Iterator[dict[str, str | None] | Request]:
        if isinstance(response, HtmlResponse):
            yield {"url": response.url.partition("#")[0], "title": response.css("title::text").get()}
            yield from response.follow_all(css="a[href]:not([href^='mailto:']):not([href^='news:'])")


class Tuned(Spider):
    """A spider that bypasses Scrapy's selectors, duplicate filter and offsite filter."""

    name = "tuned"

    def __init__(self, url: str) -> None:
        super().__init__(start_urls=[url])
        self.origin = urljoin(url, "/")
        # Much cheaper than building a Request for every link, for Scrapy's own filter to drop.
        self.seen = {url}

    def parse(self, response: Response) -> Iterator[dict[str, str | None] | Request]:
        if not isinstance(response, HtmlResponse):
            return
        # The lxml tree itself, which saves a Selector object for each match.
        document = response.selector.root
        yield {"url": response.url, "title": document.findtext(".//title")}
        hrefs = document.xpath("//a/@href", smart_strings=False)
        for href in {href.strip().partition("#")[0] for href in hrefs}:
            url = urljoin(response.url, href)
            if url not in self.seen and url.startswith(self.origin):
                self.seen.add(url)
                yield Request(url, dont_filter=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", required=True)
    parser.add_argument("--concurrency", type=int, default=16)
    parser.add_argument("--usual", action="store_true", help="run the usual spider, not the tuned one")
    parser.add_argument("-o", dest="output", required=True)
    arguments = parser.parse_args()
    process = AsyncCrawlerProcess(
        {
            **SETTINGS,
            "CONCURRENT_REQUESTS": arguments.concurrency,
            "CONCURRENT_REQUESTS_PER_DOMAIN": arguments.concurrency,
            "FEEDS": {arguments.output: {"format": "jsonlines"}},
        }
    )
    process.crawl(Usual if arguments.usual else Tuned, arguments.url)
    process.start()


if __name__ == "__main__":
    main()
