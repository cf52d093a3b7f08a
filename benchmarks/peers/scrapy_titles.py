"""Save each HTML page's URL and title with Scrapy, tuned for speed."""

import argparse
from collections.abc import Iterator
from urllib.parse import urljoin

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
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
}


class Titles(Spider):
    name = "titles"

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
    parser.add_argument(
        "--aiohttp", action="store_true", help="download with aiohttp, without Twisted's reactor"
    )
    parser.add_argument("-o", dest="output", required=True)
    arguments = parser.parse_args()
    process = AsyncCrawlerProcess(
        {
            **SETTINGS,
            "CONCURRENT_REQUESTS": arguments.concurrency,
            "CONCURRENT_REQUESTS_PER_DOMAIN": arguments.concurrency,
            "FEEDS": {arguments.output: {"format": "jsonlines"}},
            "TWISTED_REACTOR_ENABLED": not arguments.aiohttp,
        }
    )
    process.crawl(Titles, arguments.url)
    process.start()


if __name__ == "__main__":
    main()
