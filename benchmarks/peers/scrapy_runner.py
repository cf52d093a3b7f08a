"""What the Scrapy spiders share: settings tuned for speed, and a command line."""

from collections.abc import AsyncIterator, Iterable, Iterator
from pathlib import Path
from urllib.parse import urlsplit

from crawling import Links, command_line
from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response

WEB_LINKS = "a[href]:not([href^='mailto:']):not([href^='news:'])"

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


class UsualSpider(Spider):
    """A spider as Scrapy's tutorial teaches it."""

    name = "usual"

    def __init__(self, url: str) -> None:
        super().__init__(start_urls=[url], allowed_domains=[urlsplit(url).hostname])

    async def start(self) -> AsyncIterator[Request]:
        yield Request(self.start_urls[0])


class TunedSpider(Spider):
    """A spider that bypasses Scrapy's selectors, duplicate filter and offsite filter."""

    name = "tuned"

    def __init__(self, url: str) -> None:
        super().__init__(start_urls=[url])
        self.links = Links(url)

    def follow(self, response: Response, hrefs: Iterable[str], **options: object) -> Iterator[Request]:
        return (Request(url, dont_filter=True, **options) for url in self.links.new(response.url, hrefs))


def run(usual: type[UsualSpider], tuned: type[TunedSpider], lexbor: type[TunedSpider] | None = None) -> None:
    parser = command_line()
    parser.add_argument("--usual", action="store_true", help="run the usual spider, not the tuned one")
    arguments = parser.parse_args()
    spider = usual if arguments.usual else lexbor if arguments.lexbor else tuned
    if spider is None:
        parser.error("this spider has no variant that uses Lexbor")
    process = AsyncCrawlerProcess(
        {
            **SETTINGS,
            "CONCURRENT_REQUESTS": arguments.concurrency,
            "CONCURRENT_REQUESTS_PER_DOMAIN": arguments.concurrency,
            "FEEDS": {arguments.output: {"format": Path(arguments.output).suffix[1:]}},
        }
    )
    process.crawl(spider, arguments.url)
    process.start()
